using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;
using Avrl.FourRooms.Rules;

/// <summary>The C# half of test_rules_parity.py.</summary>
static class RulesCommands
{
    public sealed class Search
    {
        public string Layout { get; set; }
        public Dictionary<string, float> Parameters { get; set; }
        public double[] Start { get; set; }
        public double[] Target { get; set; }
        public double Heading { get; set; }
        public Move[] Moves { get; set; }

        public EpisodeOptions Options() => new(Parameters.GetValueOrDefault);
    }

    [Command]
    public static object Constants()
    {
        var parameters = new Dictionary<string, string>();
        _ = new EpisodeOptions((name, fallback) =>
        {
            parameters[name] = fallback.ToString();
            return fallback;
        });
        var scenario = typeof(Scenario).GetFields().ToDictionary(field => field.Name, field => field.GetValue(null));
        return new { Scenario = scenario, Parameters = parameters };
    }

    [Command]
    public static object ParseLayouts(string[] texts) => texts.Select(text => OrFault<FormatException>(() =>
        new Layout(text).WallBoxes().Select(box => new[] { box.column, box.row, box.width, box.height })));

    [Command]
    public static object DrawStarts(Search search) => OrFault<ArgumentException>(() =>
    {
        var (layout, random) = (new Layout(search.Layout), new Random(0));
        return Enumerable.Range(0, 2000).Select(_ => Episode.Draw(layout, search.Options(), random))
            .Select(episode =>
                new[] { episode.Place.X, episode.Place.Y, episode.Target.X, episode.Target.Y, episode.Heading })
            .ToArray();
    });

    [Command]
    public static object Replay(Search[] searches) => searches.Select(search =>
    {
        var start = new Point(search.Start[0], search.Start[1]);
        var target = new Point(search.Target[0], search.Target[1]);
        var episode = new Episode(new Layout(search.Layout), search.Options(), start, target, search.Heading);
        var game = new Game();
        var ear = game.AddEar();
        var hum = game.AddLoop(new Clip(Scenario.Tone(), Scenario.ToneRate), ToWorld(target));
        hum.Emission.Volume = episode.Options.Volume;
        object Observe()
        {
            ear.Position = ToWorld(episode.Place);
            ear.Right =
                Vector3.Transform(Vector3.UnitX, Quaternion.CreateFromYawPitchRoll((float)episode.Heading, 0, 0));
            var pose = new[] { episode.Place.X, episode.Place.Y, episode.Heading };
            return new { Pose = pose, Audio = game.Decide(ear), episode.IsOver };
        }

        var steps = new List<object> { Observe() };
        foreach (var move in search.Moves)
        {
            episode.Act(move);
            steps.Add(Observe());
        }
        return new { Steps = steps, episode.Succeeded, Spl = episode.Spl() };
    });

    static Vector3 ToWorld(Point point) => new((float)point.X, 0, -(float)point.Y);

    static object OrFault<T>(Func<object> result) where T : Exception
    {
        try
        {
            return result();
        }
        catch (T fault)
        {
            return fault.Message;
        }
    }
}
