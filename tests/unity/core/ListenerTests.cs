using System;
using System.Linq;
using Avrl.Audio.Core;

static class ListenerTests
{
    /// <summary>Mixes in blocks. By default, each frame's value tells its number.</summary>
    sealed class Output : IAudioOutput
    {
        public long Mixed = 100 * 1024;
        public Func<long, float> Sample = frame => frame / 1e6f;
        public bool MixesDuringNextRead;

        public int Rate => 48000;

        public int BlockFrames => 1024;

        public double Time => (double)Mixed / Rate;

        public void Read(float[] left, float[] right)
        {
            Check.That(System.Numerics.BitOperations.IsPow2(left.Length) && right.Length == left.Length);
            Mixed += MixesDuringNextRead ? BlockFrames : 0;
            MixesDuringNextRead = false;
            for (var i = 0; i < left.Length; i++)
                right[i] = -(left[i] = Sample(Mixed - left.Length + i));
        }
    }

    sealed class Clock : IEngineClock
    {
        public float TimeScale { get; set; } = 1;

        public float FrameTime { get; set; }

        public float StepTime => 0.02f;

        public double Now { get; set; }

        public void Sleep(double seconds) => Now += seconds;
    }

    [Test]
    public static void EveryFrameArrivesOnceAtTheChosenRate()
    {
        foreach (var rate in new[] { 48000, 16000, 22050, 64000 })
        {
            var (random, output) = (new Random(rate), new Output());
            var hearing = new Hearing(new AudioFormat(rate, rate: rate));
            var tap = new OutputTap(output, hearing);
            for (var step = 0; step < 40; step++)
            {
                tap.EndFrame();
                output.MixesDuringNextRead = random.Next(4) == 0;
                output.Mixed += 1024 * random.Next(4);
                tap.Step();
            }
            hearing.Decide();
            var frames = hearing.Observation.ToArray().Select(value => (value - 0.5f) * 2e6f).ToArray();
            var (perEar, step48) = (rate / 2, 48000f / rate);
            var left = Enumerable.Range(0, perEar).Select(i => frames[0] + i * step48);
            Check.Same(frames, left.Concat(left.Select(frame => -frame)), 0.3);
            Check.Near(frames[perEar - 1], output.Mixed - 1, step48 + 0.3);
        }
    }

    [Test]
    public static void AClickAnywhereBetweenTwoDecisionsIsInTheSpan()
    {
        for (var offset = 0; offset < 5 * 1024 - 240; offset += 61)
        {
            var (output, hearing) = (new Output(), new Hearing(new AudioFormat()));
            var (tap, click) = (new OutputTap(output, hearing), output.Mixed + 1024 + offset);
            output.Sample = frame => frame >= click && frame < click + 240 ? 0.5f : 0;
            tap.EndFrame();
            for (var step = 0; step < 7; step++, output.Mixed += 1024)
                tap.Step();
            hearing.Decide();
            Check.That(hearing.Observation.Contains(0.75f), $"missed the click at {offset}");
        }
    }

    [Test]
    public static void SoundMixedFromTheLastEpisodesPoseIsDropped()
    {
        var (output, hearing) = (new Output(), new Hearing(new AudioFormat()));
        var tap = new OutputTap(output, hearing);
        tap.EndFrame();
        tap.Step();
        hearing.BeginEpisode();
        // The old pose lasts to the end of the frame, and through the block being mixed then.
        var oldPoseUntil = output.Mixed + 4 * 1024;
        output.Sample = frame => frame < oldPoseUntil ? 1 : 0.25f;
        for (var step = 0; step < 8; step++, output.Mixed += 1024)
        {
            if (step == 3)
                tap.EndFrame();
            tap.Step();
        }
        hearing.Decide();
        Check.Near(hearing.Level, 0.25);
    }

    [Test]
    public static void HearingGoesOnAfterALongStallAndAfterTheEngineRestarts()
    {
        var (output, hearing) = (new Output { Sample = _ => 0.5f }, new Hearing(new AudioFormat()));
        var tap = new OutputTap(output, hearing);
        tap.EndFrame();
        tap.Step();
        foreach (var mixed in new[] { 10000 * 1024, 0 })
        {
            output.Sample = _ => mixed == 0 ? 0.25f : 0.5f;
            for (output.Mixed = mixed; output.Mixed < mixed + 4096; output.Mixed += 1024)
                tap.Step();
            hearing.Decide();
            Check.Near(hearing.Level, output.Sample(0), 1e-4);
        }
    }

    [Test]
    public static void TheHoldOutlastsTheTrainersSettings()
    {
        var clock = new Clock();
        var hold = new RealTimeHold(clock);
        var simulated = 0.0;
        for (var frame = 0; frame < 500; frame++)
        {
            hold.WaitForStep();
            clock.Now += 0.001;
            if (frame % 100 == 5)
                (clock.TimeScale, clock.FrameTime) = (20, 1 / 60f);
            hold.OverrideSettings();
            simulated += clock.TimeScale * clock.FrameTime;
        }
        Check.Near(simulated, 10, 1e-3);
        Check.Near(clock.Now, 10, 0.02);
        hold.Release();
        Check.That((clock.TimeScale, clock.FrameTime) == (20, 1 / 60f));
    }

    [Test]
    public static void TimeLostToTheTrainerIsNotMadeUp()
    {
        var clock = new Clock();
        var hold = new RealTimeHold(clock);
        hold.WaitForStep();
        clock.Now = 30;
        for (var step = 0; step <= 5; step++)
            hold.WaitForStep();
        Check.Near(clock.Now, 30.1);
    }

    [Test]
    public static void AGameMayStillPauseItself()
    {
        var clock = new Clock { TimeScale = 0 };
        new RealTimeHold(clock).OverrideSettings();
        Check.That(clock.TimeScale == 0);
    }
}
