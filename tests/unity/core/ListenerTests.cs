using System;
using System.Collections.Generic;
using System.Linq;
using Avrl.Audio.Core;

static class ListenerTests
{
    /// <summary>Runs a <see cref="ListenerMix"/> as the Unity layer does, with one step a frame.</summary>
    sealed class Session
    {
        public readonly Engine Engine;
        public readonly Hearing Hearing;
        public readonly ListenerMix Mix;
        public readonly List<string> Said = new();

        public Session(Engine engine, bool isTraining, AudioFormat format = null)
        {
            (Engine, Hearing) = (engine, new Hearing(format ?? new AudioFormat()));
            Mix = new ListenerMix(engine, engine, engine, Said.Add) { IsTraining = isTraining };
            Mix.Add(Hearing);
        }

        public Session Frames(int frames, Action inStep = null)
        {
            for (var frame = 0; frame < frames; frame++)
            {
                Mix.Advance(Engine.StepTime);
                inStep?.Invoke();
                Mix.EndFrame();
                Engine.NextFrame();
            }
            return this;
        }

        /// <summary>The RMS over the next frames.</summary>
        public float Level(int frames = 5)
        {
            Hearing.Clear();
            Frames(frames).Hearing.Decide();
            return Hearing.Level;
        }

        /// <summary>The wall seconds that the next frames take.</summary>
        public double Duration(int frames, Action inStep = null) => -Engine.Now + Frames(frames, inStep).Engine.Now;
    }

    static Session Playing(Engine engine, AudioFormat format = null)
    {
        engine.FrameCost = 0.02;
        return new Session(engine, false, format).Frames(4);
    }

    static Session Training(Engine engine, AudioFormat format = null) => new Session(engine, true, format).Frames(60);

    static float Numbered(long frame) => frame / 1e6f;

    static float Loud(long frame) => (float)Math.Sin(frame * 0.05);

    /// <summary>The observation holds the frames up to the newest, each once, in both ears.</summary>
    static void CheckUnbroken(Session session, int rate)
    {
        session.Hearing.Decide();
        var frames = session.Hearing.Observation.ToArray().Select(value => (value - 0.5f) * 2e6f).ToArray();
        var (perEar, step) = (frames.Length / 2, 48000f / rate);
        var left = Enumerable.Range(0, perEar).Select(i => frames[0] + i * step);
        Check.Same(frames, left.Concat(left.Select(frame => session.Engine.Channels == 1 ? frame : -frame)), 0.3);
        Check.Near(frames[perEar - 1], session.Engine.Mixed - 1, step + 0.3);
    }

    [Test]
    public static void EveryLiveFrameArrivesOnceAtTheChosenRate()
    {
        foreach (var rate in new[] { 48000, 16000, 22050, 64000 })
        {
            var (random, engine) = (new Random(rate), new Engine { Sound = Numbered });
            var session = Playing(engine, new AudioFormat(rate, rate: rate));
            session.Frames(40, () =>
                (engine.MixesDuringNextRead, engine.FrameCost) = (random.Next(4) == 0, 0.07 * random.NextDouble()));
            session.Mix.Advance(0.02);
            CheckUnbroken(session, rate);
            Check.That(!session.Mix.LongReadFailed && session.Said.Count == 0 && engine.FrameTime == 0);
        }
    }

    [Test]
    public static void EveryOfflineFrameArrivesOnceWhateverTheSpeakersAndBlocks()
    {
        foreach (var offline in new[] { Offline.Exact, Offline.InWholeBlocks })
        {
            // With blocks of 4,096, most frames count 0.
            foreach (var (channels, block, rate) in new[] { (2, 1024, 48000), (1, 256, 16000), (6, 4096, 22050) })
            {
                var engine = new Engine { Offline = offline, Channels = channels, BlockFrames = block };
                engine.Sound = Numbered;
                var session = Training(engine, new AudioFormat(rate, rate: rate)).Frames(40);
                Check.That(engine.IsOffline && session.Said.Single().Contains("faster than real time"));
                CheckUnbroken(session, rate);
            }
        }
    }

    [Test]
    public static void OfflineTrainingDoesNotWaitAndHearsNothingOfTheTrainersUpdates()
    {
        var session = Training(new Engine { VSync = 1, Sound = Numbered }, new AudioFormat(48000, rate: 48000));
        var (engine, before, engineTime) = (session.Engine, session.Engine.Mixed, session.Mix.EngineTime);
        Check.Near(session.Duration(500), 500 * engine.FrameCost);
        session.Frames(5, () => engine.Sleep(30));
        Check.Near(engine.Mixed - before, 505 * 960, 1024);
        Check.Near(session.Mix.EngineTime - engineTime, 505 * 0.02, 0.03);
        session.Mix.EndFrame();
        CheckUnbroken(session, 48000);
    }

    [Test]
    public static void TheClickIsFoundUnderTheGamesSoundAndNeverReachesTheAgent()
    {
        var random = new Random(1);
        foreach (var sound in new Func<long, float>[] { Loud, _ => random.NextSingle() * 2 - 1 })
            Check.That(Training(new Engine { Sound = sound, PlayDelay = 1500 }).Engine.IsOffline);
        foreach (var stepTime in new[] { 0.005f, 1 / 60f, 0.1f })
        {
            var quiet = Training(new Engine { StepTime = stepTime }).Frames(100);
            quiet.Hearing.Decide();
            Check.That(quiet.Engine.IsOffline && quiet.Said.Count == 1 && quiet.Hearing.Level == 0);
        }
    }

    [Test]
    public static void AnOfflineMixThatFailsItsProofGivesWayToRealTime()
    {
        var failures = new (Engine engine, string reason)[]
        {
            (new() { Offline = Offline.DoesNotStart }, "gave 0 samples"),
            (new() { Offline = Offline.CountsNothing }, "gave 0 samples"),
            (new() { Offline = Offline.DoesNotRender }, "gave 0 samples"),
            (new() { Offline = Offline.CountsWallTime }, "not 24960"),
            (new() { Offline = Offline.RoundsEachFrameUp }, "gave 26624 samples"),
            (new() { Offline = Offline.Silent }, "did not arrive"),
            (new() { ProbeGain = 0, Sound = Loud }, "did not arrive"),
            (new() { PlayDelay = 8000 }, "out of time"),
        };
        foreach (var (engine, reason) in failures)
        {
            var session = Training(engine);
            Check.That(session.Said.Single().Contains("held to real time"), session.Said[0]);
            Check.That(session.Said[0].Contains(reason) && !engine.IsOffline, session.Said[0]);
            engine.Sound = _ => 0.25f;
            Check.Near(session.Duration(50), 1, 0.02);
            Check.Near(session.Level(), 0.25);
        }
    }

    [Test]
    public static void AnOfflineMixThatStopsGivesWayUnlessTheGameIsPaused()
    {
        var session = Training(new Engine { Sound = _ => 0.25f });
        (session.Engine.Offline, session.Mix.IsPaused) = (Offline.CountsNothing, true);
        Check.That(session.Frames(100).Engine.IsOffline);
        session.Mix.IsPaused = false;
        var engineTime = session.Mix.EngineTime;
        Check.That(!session.Frames(30).Engine.IsOffline && session.Said[1].Contains("stopped giving samples"));
        Check.Near(session.Mix.EngineTime - engineTime, 0.05, 0.05);
        Check.Near(session.Level(), 0.25);
    }

    [Test]
    public static void TheSpeakersAndSettingsComeBackAndOneProofIsEnough()
    {
        var engine = new Engine { TimeScale = 20, FrameTime = 1 / 60f, VSync = 1, Sound = _ => 0.25f };
        var session = Training(engine);
        session.Mix.Remove(session.Hearing);
        session.Frames(1);
        Check.That(!engine.IsOffline && (engine.TimeScale, engine.FrameTime, engine.VSync) == (20, 1 / 60f, 1));
        session.Mix.Add(session.Hearing);
        Check.Near(session.Level(), 0.25);
        Check.That(engine.IsOffline && session.Said.Count == 1);
        session.Mix.MayGoOffline = false;
        session.Frames(2);
        Check.Near(session.Duration(50), 1, 0.02);
    }

    [Test]
    public static void AClickAnywhereBetweenTwoDecisionsIsInTheSpan()
    {
        foreach (var session in new[] { Playing(new Engine()), Training(new Engine()) })
        {
            for (var offset = 0; offset < 4 * 1024 - 240; offset += 61)
            {
                var click = session.Engine.Mixed + offset;
                session.Engine.Sound = frame => frame >= click && frame < click + 240 ? 0.5f : 0;
                session.Level(6);
                Check.That(session.Hearing.Observation.Contains(0.75f), $"missed the click at {offset}");
            }
        }
    }

    [Test]
    public static void SoundMixedFromTheLastEpisodesPoseIsDropped()
    {
        foreach (var session in new[] { Playing(new Engine()), Training(new Engine()) })
        {
            for (var episode = 1; episode < 20; episode++)
            {
                session.Frames(1, () =>
                {
                    session.Hearing.BeginEpisode();
                    session.Engine.Pose = episode / 20f;
                });
                session.Frames(4).Hearing.Decide();
                Check.Near(session.Hearing.Level, episode / 20f, 1e-4);
            }
        }
    }

    [Test]
    public static void HearingGoesOnAfterALongStallAndAfterTheEngineRestarts()
    {
        var session = Playing(new Engine { Sound = _ => 0.5f });
        session.Engine.Sleep(10);
        Check.Near(session.Level(), 0.5, 1e-4);
        session.Engine.Sound = _ => 0.25f;
        session.Engine.Restart();
        Check.Near(session.Level(), 0.25, 1e-4);
    }

    [Test]
    public static void APlayerThatFailsLongReadsIsStillHeard()
    {
        var session = Playing(new Engine { LongestRead = 1024, Sound = _ => 0.5f });
        Check.That(session.Level(50) == 0.5f && !session.Mix.LongReadFailed);
        session.Engine.FrameCost = 0.1;
        Check.That(session.Level() == 0.5f && session.Mix.LongReadFailed);
    }

    [Test]
    public static void OneStepAFrameOutlastsTheTrainersSettings()
    {
        foreach (var offline in new[] { Offline.Exact, Offline.DoesNotStart })
        {
            var session = Training(new Engine { Offline = offline });
            session.Frames(10, () =>
            {
                Check.That((session.Engine.TimeScale, session.Engine.FrameTime) == (1, 0.02f));
                (session.Engine.TimeScale, session.Engine.FrameTime) = (20, 1 / 60f);
            });
        }
    }

    [Test]
    public static void TimeLostToTheTrainerIsNotMadeUp()
    {
        var session = Training(new Engine { Offline = Offline.DoesNotStart });
        session.Engine.Sleep(3);
        Check.Near(session.Duration(6), 0.1, 0.002);
    }

    [Test]
    public static void AGameMayStillPauseItself() =>
        Check.That(Training(new Engine { TimeScale = 0 }).Engine.TimeScale == 0);
}
