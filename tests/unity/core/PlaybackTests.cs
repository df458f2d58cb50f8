using System.Linq;

/// <summary>What a game does to its sources through the engine alone.</summary>
static class PlaybackTests
{
    static readonly double[] k_TimeScales = { 0.5, 1, 3 };

    [Test]
    public static void SourcesStartStopSpawnAndDie()
    {
        var game = new Game();
        var ear = game.AddEar();
        Check.Near(game.Gain(ear), 0);
        var source = game.AddSource(Game.Constant(5));
        Check.Near(game.Gain(ear), 0);
        source.Play();
        Check.Near(game.Gain(ear), 1);
        source.Stop();
        Check.Near(game.Gain(ear), 0);
        source.Play();
        game.World.PlayOneShot(source, Game.Constant(5), 0.5f);
        Check.Near(game.Gain(ear), 1.5);
        game.Sources.Remove(source);
        Check.Near(game.Gain(ear), 0);
        source.Stop();
        game.Sources.Add(source);
        Check.Near(game.Gain(ear), 0);
    }

    [Test]
    public static void PauseResumesWhereTheSimulationWas()
    {
        foreach (var timeScale in k_TimeScales)
        {
            var game = new Game(timeScale);
            var (ear, source) = (game.AddEar(), game.AddSource(Game.Ramp(5)));
            source.Play();
            game.Decide(ear, 50);
            source.Pause();
            Check.Near(game.Gain(ear), 0);
            source.UnPause();
            Check.Near(game.RampTime(ear), 1.1, 1e-3);
        }
    }

    [Test]
    public static void PlayingAgainRestartsAndSeekingJumps()
    {
        foreach (var (timeScale, loop) in k_TimeScales.SelectMany(scale => new[] { (scale, false), (scale, true) }))
        {
            var game = new Game(timeScale);
            var (ear, source) = (game.AddEar(), game.AddSource(Game.Ramp(5)));
            source.Loop = loop;
            source.Play();
            game.Decide(ear, 50);
            source.Play();
            Check.Near(game.RampTime(ear), 0.1, 1e-3);
            source.Play(from: 3 * 48000);
            Check.Near(game.RampTime(ear), 3.1, 0.05);
        }
    }

    [Test]
    public static void AnEngineLoopIsNotARestart()
    {
        var game = new Game(0.37);
        var ear = game.AddEar();
        game.AddLoop(Game.Ramp(1));
        game.Decide(ear, 115);
        Check.Near(game.RampTime(ear), 0.4, 1e-3);
    }

    [Test]
    public static void PitchSetsTheSpeed()
    {
        var game = new Game();
        var (ear, source) = (game.AddEar(), game.AddLoop(Game.Ramp(5)));
        source.Pitch = 2;
        Check.Near(game.RampTime(ear), 0.2, 1e-3);
    }

    [Test]
    public static void ANewClipReplacesTheOld()
    {
        var game = new Game();
        var (ear, source) = (game.AddEar(), game.AddLoop(Game.Constant()));
        game.Decide(ear);
        source.Clip = Game.Constant(value: 0.25f);
        source.Play();
        Check.Near(game.Gain(ear), 0.25);
    }

    [Test]
    public static void AMutedSourceKeepsItsPlace()
    {
        var game = new Game();
        var (ear, source) = (game.AddEar(), game.AddLoop(Game.Ramp(5)));
        source.Emission.Volume = 0;
        Check.Near(game.Gain(ear), 0);
        source.Emission.Volume = 1;
        Check.Near(game.RampTime(ear), 0.2, 1e-3);
    }

    [Test]
    public static void ASpawnedClickIsHeardThoughTheEngineHasFinishedIt()
    {
        var game = new Game(0.2);
        var (ear, source) = (game.AddEar(), game.AddSource(Game.Constant(0.005)));
        source.OnAwake = true;
        source.Play();
        Check.That(game.Decide(ear).Max() > 0.8f);
    }

    [Test]
    public static void ACueOfAnAgentThatWasJustSpawnedIsHeard()
    {
        var game = new Game();
        game.Step(3);
        var (ear, source) = (game.AddEar(area: "new"), game.AddSource(null, area: "new"));
        game.World.PlayOneShot(source, Game.Constant(0.1));
        Check.Near(game.Gain(ear), 1, 1e-3);
    }

    [Test]
    public static void AKnownOneShotDoesNotStartTheSourcesOwnClip()
    {
        var game = new Game(1);
        var (ear, source, shot) = (game.AddEar(), game.AddSource(Game.Constant(5)), Game.Constant(1, 0.25f));
        source.OneShotUntil = 1;
        game.World.PlayOneShot(source, shot);
        game.World.ExpectInEngine(source, shot);
        var gains = Enumerable.Range(0, 15).Select(_ => game.Gain(ear)).ToArray();
        Check.Same(gains, Enumerable.Range(0, 15).Select(i => i < 10 ? 0.25f : 0), 1e-4);
        Check.That(source.Warnings == 0);
    }

    [Test]
    public static void TheEnginesOwnOneShotsGetOneWarning()
    {
        var game = new Game(1);
        game.AddEar();
        var (bare, withClip) = (game.AddSource(null), game.AddSource(Game.Constant()));
        var plain = game.AddLoop(Game.Constant());
        bare.OneShotUntil = withClip.OneShotUntil = 2;
        game.Step(100);
        Check.That((bare.Warnings, withClip.Warnings, plain.Warnings) == (1, 1, 0));
    }
}
