using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using Avrl.Audio.Core;

/// <summary>64 agents that each hear 32 looping sources, with a decision every five 20 ms steps.</summary>
static class MixerBenchmark
{
    const int k_Agents = 64;
    const int k_Sources = 32;
    const int k_StepsPerDecision = 5;
    const int k_Decisions = 20;
    const int k_Repeats = 5;
    const double k_StepTime = 0.02;

    sealed class Loop : SoundSource
    {
        public PlayerState Player;
        public Emission Emission;

        public override bool PlaysOnAwake => true;

        public override PlayerState ReadPlayer() => Player;

        public override Emission ReadEmission() => Emission;

        public override void ReportHiddenSound() { }
    }

    static void Main()
    {
        Console.WriteLine($"{k_Agents} agents x {k_Sources} sources, SIMD: {Vector.IsHardwareAccelerated}");
        Measure("one area, shared sources", areas: 1);
        Measure("an area and sources each", areas: k_Agents);
        Measure("an area each, out of earshot", areas: k_Agents, distance: 1000);
        Measure("one area, a wall before each", areas: 1, walls: 1);
    }

    static void Measure(string title, int areas, float distance = 10, int walls = 0)
    {
        var random = new Random(0);
        float Draw() => (float)random.NextDouble();
        var clips = Enumerable.Range(0, k_Sources)
            .Select(_ => new Clip(Enumerable.Range(0, 44100).Select(_ => Draw() - 0.5f).ToArray(), 44100))
            .ToArray();
        var keys = Enumerable.Range(0, areas).Select(_ => new object()).ToArray();
        var sources = Enumerable.Range(0, areas * k_Sources).Select(i =>
        {
            var source = new Loop
            {
                Player = new PlayerState { Clip = clips[i % k_Sources], Loop = true, Pitch = 0.5f + Draw() },
                Emission = Emission.At(distance * new Vector3(MathF.Cos(i), 0, MathF.Sin(i)), keys[i / k_Sources]),
            };
            source.Emission.Rolloff = Rolloff.Linear;
            return source;
        }).ToArray<SoundSource>();
        var ears = Enumerable.Range(0, k_Agents).Select(i => new Ear(new Hearing(new AudioFormat()))
        {
            Area = keys[i % areas],
            Position = new Vector3(Draw(), 0, Draw()),
            CountWalls = walls > 0 ? (_, _) => walls : null,
        }).ToArray();
        var world = new SoundWorld(() => 0, enginePlays: false);
        Array.ForEach(ears, world.Add);

        void Play(int decisions)
        {
            for (var decision = 0; decision < decisions; decision++)
            {
                for (var step = 0; step < k_StepsPerDecision; step++)
                    world.Step(sources, k_StepTime);
                foreach (var ear in ears)
                    ear.Hearing.Decide();
            }
        }

        Play(2);
        ThreadSeconds();
        var seconds = new double[k_Repeats];
        var allocated = GC.GetAllocatedBytesForCurrentThread();
        for (var repeat = 0; repeat < k_Repeats; repeat++)
        {
            var start = ThreadSeconds();
            Play(k_Decisions);
            seconds[repeat] = ThreadSeconds() - start;
        }
        allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
        Array.Sort(seconds);
        var speed = k_Decisions * k_StepsPerDecision * k_StepTime / seconds[k_Repeats / 2];
        var level = ears[0].Hearing.Level;
        Console.WriteLine($"  {title,-30}{speed,6:F1}x real time, {allocated} bytes allocated, level {level:F2}");
    }

    /// <summary>CPU time of this thread, which other work on the machine does not add to.</summary>
    static double ThreadSeconds()
    {
        if (ClockGetTime(RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? 16 : 3, out var time) != 0)
            throw new PlatformNotSupportedException("This system has no CLOCK_THREAD_CPUTIME_ID.");
        return time.Seconds + time.Nanoseconds / 1e9;
    }

    struct TimeSpec
    {
        public long Seconds;
        public long Nanoseconds;
    }

    [DllImport("libc", EntryPoint = "clock_gettime")]
    static extern int ClockGetTime(int clock, out TimeSpec time);
}
