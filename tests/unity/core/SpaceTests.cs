using System;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;

static class SpaceTests
{
    [Test]
    public static void TwoAgentsHearFromTheirOwnPlaces()
    {
        var game = new Game();
        var (near, far) = (game.AddEar(), game.AddEar());
        (near.Position, far.Position) = (new Vector3(-2, 0, 0), new Vector3(8, 0, 0));
        game.AddLoop(Game.Constant());
        game.Decide(near);
        far.Hearing.Decide();
        static float[] Levels(Hearing hearing) => new[] { hearing.LeftLevel, hearing.RightLevel, hearing.Balance };
        Check.Same(Levels(near.Hearing), new[] { 0, 0.5f, 1 }, 1e-5);
        Check.Same(Levels(far.Hearing), new[] { 0.125f, 0, -1 }, 1e-5);
    }

    [Test]
    public static void AnAgentHearsItsOwnAreaAndWhatIsOutsideAllAreas()
    {
        var game = new Game();
        var ears = new[] { "a", "a", "b", null }.Select(area => game.AddEar(area: area)).ToArray();
        foreach (var (area, value) in new[] { ("a", 0.1f), ("b", 0.2f), ("empty", 0.8f), (null, 0.4f) })
            game.AddLoop(Game.Constant(value: value), area: area);
        Check.Same(ears.Select(game.Gain).ToArray(), new[] { 0.5f, 0.5f, 0.6f, 0.4f }, 1e-4);
    }

    [Test]
    public static void EarsOfDifferentRatesShareASource()
    {
        float[] Heard(params int[] rates)
        {
            var game = new Game();
            var ears = rates.Select(rate => game.AddEar(new AudioFormat(rate: rate))).ToArray();
            game.AddLoop(Game.Noise(1));
            return game.Decide(ears[^1]);
        }

        Check.Same(Heard(8000, 44100, 8000), Heard(8000));
        Check.Same(Heard(8000, 44100), Heard(44100));
    }

    [Test]
    public static void TheThreeRolloffsFollowUnitysCurves()
    {
        var emission = new Emission { Volume = 0.5f, SpatialBlend = 1, MinDistance = 2, MaxDistance = 10 };
        emission.Curve = x => 1 - x * x / 2;
        float[] Gains(Rolloff rolloff)
        {
            emission.Rolloff = rolloff;
            return new float[] { 0, 2, 4, 10, 20 }.Select(distance => 2 * emission.GainAt(distance)).ToArray();
        }

        Check.Same(Gains(Rolloff.Logarithmic), new[] { 1, 1, 0.5f, 0.2f, 0.1f }, 1e-6);
        Check.Same(Gains(Rolloff.Linear), new[] { 1, 1, 0.75f, 0, 0 }, 1e-6);
        Check.Same(Gains(Rolloff.Custom), new[] { 1, 0.98f, 0.92f, 0.5f, 0.5f }, 1e-6);
    }

    [Test]
    public static void SpatialBlendFadesDistanceAndBearingIn()
    {
        var game = new Game();
        var (ear, source) = (game.AddEar(), game.AddLoop(Game.Constant(), new Vector3(4, 0, 0)));
        foreach (var (blend, gain, balance) in new[] { (0f, 1, 0), (0.5f, 0.625, Math.Tan(Math.PI / 8)), (1, 0.25, 1) })
        {
            source.Emission.SpatialBlend = blend;
            Check.Near(game.Gain(ear), gain, 1e-4);
            Check.Near(ear.Hearing.Balance, balance, 1e-4);
        }
        (source.Emission.SpatialBlend, source.Emission.StereoPan) = (0, -1);
        game.Decide(ear);
        Check.Near(ear.Hearing.Balance, -1);
    }

    [Test]
    public static void EachWallIsAGainAndAOnePoleLowPass()
    {
        foreach (var (frequency, walls) in new[] { (200, 0), (200, 1), (3000, 1), (1000, 3) })
        {
            var game = new Game();
            var (behind, open) = (game.AddEar(new AudioFormat(rate: 48000)), game.AddEar(new AudioFormat(rate: 48000)));
            behind.CountWalls = (_, _) => walls;
            game.AddLoop(Game.Sine(frequency));
            game.Decide(behind);
            var pole = Math.Exp(-2 * Math.PI * 1000 / 48000);
            var response =
                (1 - pole) / (1 - Complex.FromPolarCoordinates(pole, 2 * Math.PI * frequency / 48000)).Magnitude;
            Check.Near(game.Gain(behind) / Game.Centre, Math.Pow(0.5 * response, walls), 1e-4);
            Check.Near(game.Gain(open) / Game.Centre, 1, 1e-4);
        }
    }

    [Test]
    public static void ASourceOutOfEarshotIsNeitherReadNorTraced()
    {
        var (game, work) = (new Game(), 0);
        var ear = game.AddEar();
        ear.CountWalls = (_, _) => work++;
        var source = game.AddLoop(new Clip(48000, 48000, () => new float[48000 + work++]), new Vector3(600, 0, 0));
        source.Emission.Rolloff = Rolloff.Linear;
        game.AddLoop(source.Clip, area: "elsewhere");
        game.Step(10);
        Check.That(work == 0);
        source.Emission.Position = Vector3.One;
        game.Step();
        Check.That(work == 2);
    }

    [Test]
    public static void AWatchedEarListsWhatItHeardInTheLastStep()
    {
        var game = new Game();
        var ear = game.AddEar(area: "a");
        (ear.Arrivals, ear.CountWalls) = (new(), (_, _) => 2);
        game.AddLoop(Game.Constant(), 4 * Vector3.UnitZ, "a");
        game.AddLoop(Game.Constant(), Vector3.UnitZ, "b");
        game.Step(3);
        Check.That(ear.Arrivals.Single() == (4 * Vector3.UnitZ, 0.25f, 2));
    }

    [Test]
    public static void AStepAllocatesNothing()
    {
        var game = new Game();
        var ears = new[] { game.AddEar(area: "a"), game.AddEar(new AudioFormat(64, 1, 4, 11025)) };
        ears[0].CountWalls = (_, _) => 2;
        var (source, click) = (game.AddLoop(Game.Noise(0.3), Vector3.One, "a"), Game.Noise(0.005));
        game.AddLoop(Game.Noise(0.2), Vector3.One);
        long Allocated()
        {
            var before = GC.GetAllocatedBytesForCurrentThread();
            for (var decision = 0; decision < 20; decision++)
            {
                game.World.PlayOneShot(source, click);
                game.Step(5);
                foreach (var ear in ears)
                    ear.Hearing.Decide();
            }
            ears[0].Hearing.BeginEpisode();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Allocated();
        Check.Near(Allocated(), 0, 0);
    }
}
