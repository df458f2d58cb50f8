using System;
using System.Linq;
using Avrl.Audio.Core;

static class FilterTests
{
    [Test]
    public static void MusicThatIsLeftOutIsNeitherHeardNorReadNorReported()
    {
        foreach (var byLayer in new[] { true, false })
        {
            var (game, reads) = (new Game(1), 0);
            var ear = game.AddEar();
            var streamed = new Clip(48000, 48000, () => reads++ < 0 ? new float[48000] : null);
            var (music, jingles) = (game.AddLoop(streamed), game.AddSource(null));
            music.Emission.Layer = jingles.Emission.Layer = 31;
            music.Emission.Groups = jingles.Emission.Groups = new object[] { "Master", "Music", "Drums" };
            jingles.OneShotUntil = 100;
            game.World.PlayOneShot(music, Game.Constant());
            game.AddLoop(Game.Constant(value: 0.25f)).Emission.Groups = new object[] { "Master", "Steps" };
            if (byLayer)
                ear.Filter.IgnoredLayers = 1 << 31;
            else
                ear.Filter.Ignore("Music");
            Check.Near(game.Gain(ear), 0.25);
            Check.That((reads, jingles.Warnings) == (0, 0));
            game.Gain(game.AddEar());
            Check.That(reads > 0 && jingles.Warnings == 1, "another agent still hears them");
        }
    }

    [Test]
    public static void TheVolumesOfAGroupAndOfThoseAboveItMultiply()
    {
        var game = new Game();
        var ear = game.AddEar();
        game.AddLoop(Game.Constant()).Emission.Groups = new object[] { "Master", "Steps" };
        foreach (var (master, steps, gain) in new[] { (0, 0, 1), (-20, 0, 0.1), (-26, 6, 0.1), (20, -80, 0) })
        {
            ear.Filter.ForgetGroups();
            ear.Filter.Amplify("Master", master);
            ear.Filter.Amplify("Steps", steps);
            ear.Filter.Amplify("Music", -40);
            Check.Near(game.Gain(ear), gain);
        }
    }

    [Test]
    public static void AGroupsParentsAreFoundThoughNamesRepeatAndOverlap()
    {
        var paths = new[]
        {
            "Master/MenuMusic", "Master/MenuMusic/Music", "Master/Music", "Master/Music/Drums", "Master",
            "Master/Music/Drums/Master", "Master/Effects", "Master/Effects/Drums", "Master/Effects/Drums/Kick",
            "Master/MusicBox", "Master/MusicBox/Music", "Master/MusicBox/Music/Bell",
        };
        foreach (var path in paths)
        {
            var found = MixerTree.PathTo(
                path, each => each.Split('/')[^1], text => Array.FindAll(paths, each => each.Contains(text)));
            var expected = paths.Where(each => (path + "/").StartsWith(each + "/")).OrderBy(each => each.Length);
            Check.That(found.SequenceEqual(expected), string.Join(", ", found));
        }
    }
}
