using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;

static class TimeScaleTests
{
    [Test]
    public static void TheSameActionsGiveTheSameAudioAtAnyTimeScale()
    {
        for (var seed = 0; seed < 5; seed++)
        {
            var realTime = Play(new Game(1), seed);
            Check.That(realTime.Distinct().Count() > 1000, "the game should make varied sound");
            Check.Same(Play(new Game(20), seed), realTime);
            Check.Same(Play(new Game(100), seed), realTime);
            Check.Same(Play(new Game(20), seed, stall: 3), realTime);
        }
    }

    [Test]
    public static void AClipLastsItsLengthInSimulatedTime()
    {
        foreach (var timeScale in new[] { 0.05, 1, 20 })
        {
            var game = new Game(timeScale);
            var ear = game.AddEar();
            game.AddSource(Game.Constant(0.5)).Play();
            var gains = Enumerable.Range(0, 8).Select(_ => game.Gain(ear)).ToArray();
            Check.Same(gains, new float[] { 1, 1, 1, 1, 1, 0, 0, 0 }, 1e-4);
        }
    }

    [Test]
    public static void StepsThatHoldNoWholeNumberOfFramesJoinUp()
    {
        var game = new Game();
        var ear = game.AddEar(new AudioFormat(2000, 1, rate: 11025));
        game.AddLoop(Game.Ramp(3));
        var heard = game.Decide(ear, 55);
        var first = (int)Math.Ceiling(1.1 * 11025) - 2000;
        Check.Same(heard, Enumerable.Range(first, 2000).Select(i => 0.5f + i / 110250f * Game.Centre / 2), 2e-7);
    }

    [Test]
    public static void SourcesPlayWithoutASoundDevice()
    {
        var game = new Game(enginePlays: false);
        var ear = game.AddEar();
        var source = game.AddLoop(Game.Constant());
        source.OnAwake = true;
        Check.Near(game.Gain(ear), 1);
        game.World.Stop(source);
        Check.Near(game.Gain(ear), 0);
        game.World.Play(source);
        Check.Near(game.Gain(ear), 1);
    }

    /// <summary>A random walk among sounds that start and stop. A stall is the trainer updating its network.</summary>
    static List<float> Play(Game game, int seed, double stall = 0)
    {
        var random = new Random(seed);
        var ear = game.AddEar();
        var hum = game.AddLoop(Game.Noise(0.7, 1), new Vector3(3, 0, 2));
        hum.Pitch = 1.3f;
        var bell = game.AddSource(Game.Noise(0.45, 2), new Vector3(-2, 0, 1));
        var click = Game.Noise(0.005, 3);
        var heard = new List<float>();
        for (var decision = 0; decision < 60; decision++)
        {
            heard.AddRange(game.Decide(ear));
            game.WallTime += decision % 7 == 0 ? stall : 0;
            ear.Position += new Vector3(random.NextSingle() - 0.5f, 0, random.NextSingle() - 0.5f);
            switch (random.Next(8))
            {
                case 0 when hum.ReadPlayer().IsPlaying:
                    hum.Stop();
                    break;
                case 0:
                    hum.Play();
                    break;
                case 1:
                    bell.Play();
                    game.World.Play(bell);
                    break;
                case 2:
                    game.World.PlayOneShot(bell, click);
                    break;
            }
        }
        return heard;
    }
}
