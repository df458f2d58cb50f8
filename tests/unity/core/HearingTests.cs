using System;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;

static class HearingTests
{
    [Test]
    public static void AClickAnywhereBetweenTwoDecisionsIsInTheSpan()
    {
        for (var start = 0; start <= 4800 - 240; start += 19)
        {
            var game = new Game();
            var ear = game.AddEar();
            var samples = new float[4800];
            Array.Copy(Game.Sine(1000).Samples, 0, samples, start, 240);
            game.World.PlayOneShot(Emission.At(Vector3.Zero), new Clip(samples, 48000));
            var heard = game.Decide(ear).Select(value => Math.Abs(value - 0.5f)).ToArray();
            var slice = (start + 120) / 96;
            Check.That(heard[slice] > 0.3f && heard[50 + slice] > 0.3f, $"missed the click at {start}");
            Check.That(heard.Count(value => value > 0) <= 8, $"smeared the click at {start}");
        }
    }

    [Test]
    public static void AClickSurvivesAMinuteBetweenDecisions()
    {
        var (random, hearing) = (new Random(0), new Hearing(new AudioFormat(100, 1)));
        for (var trial = 0; trial < 10; trial++)
        {
            var sound = new float[960000];
            var click = random.Next(sound.Length);
            sound[click] = -0.5f;
            for (var start = 0; start < sound.Length; start += 320)
                hearing.Hear(sound.AsSpan(start, 320), sound.AsSpan(start, 320));
            hearing.Decide();
            Check.Near(hearing.Observation.IndexOf(0.25f), click / 9600, 1);
        }
    }

    [Test]
    public static void NothingCarriesOverIntoTheNextEpisode()
    {
        foreach (var format in new[] { new AudioFormat(history: 3), new AudioFormat(8000, 2, 2, 16000) })
        {
            var game = new Game();
            var (ear, teammate) = (game.AddEar(format), game.AddEar(format));
            ear.CountWalls = (_, _) => 1;
            var source = game.AddLoop(Game.Constant());
            game.World.PlayOneShot(Emission.At(Vector3.Zero), Game.Constant(5));
            game.Decide(ear);
            game.Step(2);
            source.Clip.Samples.AsSpan().Clear();
            ear.Hearing.BeginEpisode();
            Check.That(ear.Hearing.Level == 0 && ear.Hearing.Observation.ToArray().All(value => value == 0.5f));
            Check.That(game.Decide(ear).All(value => value == 0.5f));
            Check.That(game.Gain(teammate) > 0.9f, "another agent's episode goes on");
            ear.Hearing.BeginEpisode();
            game.World.PlayOneShot(Emission.At(Vector3.Zero), Game.Constant());
            Check.That(game.Gain(ear) > 0.4f, "a sound of the new episode is heard");
        }
    }

    [Test]
    public static void AnEpisodeThatEndsInTheStepOfADecisionKeepsItsSound()
    {
        var game = new Game();
        var ear = game.AddEar(new AudioFormat(history: 2));
        game.AddLoop(Game.Noise(1));
        var decided = game.Decide(ear);
        Check.That(decided.Any(value => value != 0.5f));
        Check.Same(game.Decide(ear, steps: 0), decided);
    }

    [Test]
    public static void AbsentAudioIsSilenceForThatDecisionOnly()
    {
        var decision = 0;
        var hearing = new Hearing(new AudioFormat(1, 1, 3), () => ++decision != 2);
        var levels = new[] { 0.2f, 0.4f, 0.6f }.Select(sample =>
        {
            hearing.Hear(new[] { sample }, new[] { sample });
            hearing.Decide();
            return hearing.Level;
        }).ToArray();
        Check.Same(hearing.Observation.ToArray(), new[] { 0.6f, 0.5f, 0.8f }, 1e-6);
        Check.Same(levels, new[] { 0.2f, 0, 0.6f }, 1e-6);
    }

    [Test]
    public static void ValuesStayBetweenZeroAndOne()
    {
        var (hearing, sound) = (new Hearing(new AudioFormat(3, 1, rate: 100)), new[] { -7, float.NaN, 3 });
        hearing.Hear(sound, sound);
        hearing.Decide();
        Check.Same(hearing.Observation.ToArray(), new[] { 0, 0.5f, 1 });
    }

    [Test]
    public static void AStereoClipBecomesTheMeanOfItsChannels() =>
        Check.Same(Clip.ToMono(new[] { 1, 0, -0.5f, -0.5f }, 2), new[] { 0.5f, -0.5f });

    [Test]
    public static void AWrongFormatNamesItsCure()
    {
        Check.Throws<ArgumentException>(() => new AudioFormat(101), "Make Samples even");
        Check.Throws<ArgumentException>(() => new AudioFormat(history: 0), "History");
        Check.Throws<ArgumentException>(() => new AudioFormat(rate: 0), "Sample Rate");
    }
}
