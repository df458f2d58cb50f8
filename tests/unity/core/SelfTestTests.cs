using System;
using System.Linq;
using Avrl.Audio.Core;

static class SelfTestTests
{
    static SelfTestReport Run(Engine engine)
    {
        var test = new SelfTest(engine, engine, engine);
        for (var frames = test.Run(); frames.MoveNext();)
            engine.NextFrame();
        Check.That(engine.Now < 60 && !engine.IsOffline && engine.FrameTime == 0, $"{engine.Now} s");
        return test.Report;
    }

    static string[] With(Verdict verdict, SelfTestReport report) =>
        report.Rows.Where(row => row.verdict == verdict).Select(row => row.check).ToArray();

    [Test]
    public static void AnEngineThatIsAsModelledPassesEveryRow()
    {
        foreach (var frameCost in new[] { 0.002, 1 / 30.0 })
        {
            var report = Run(new Engine { FrameCost = frameCost });
            Check.That(report.Passed && With(Verdict.Pass, report).Length == 21, report.ToString());
            var lines = report.ToString().TrimEnd().Split('\n');
            Check.That(lines.Length == 23 && lines.All(line => line.Count(letter => letter == '|') == 4));
        }
    }

    [Test]
    public static void EachWrongAssumptionFailsItsOwnRow()
    {
        Check.That(With(Verdict.Fail, Run(new Engine { SwapsEars = true })).Single() == "Left is left");
        Check.That(With(Verdict.Fail, Run(new Engine { PauseRewinds = true })).Single() == "Pause holds it");
        var late = Run(new Engine { PlayDelay = 9000 });
        Check.That(With(Verdict.Fail, late).Contains("The playhead keeps to the wall clock"));
        var deaf = Run(new Engine { HasDevice = false });
        Check.That(!deaf.Passed && With(Verdict.Fail, deaf).Contains("Output arrives"));
    }

    [Test]
    public static void WhatTheSensorCopesWithIsANote()
    {
        var report = Run(new Engine { Offline = Offline.Silent, LongestRead = 1024 });
        Check.That(report.Passed, report.ToString());
        Check.That(With(Verdict.Note, report).SequenceEqual(new[] { "Long reads work", "The offline mix keeps time" }));
    }

    [Test]
    public static void ItMeasuresHowFarSimulatedIsFromTheEngine()
    {
        var rows = Run(new Engine { ProbeGain = 0.5f }).Rows.Where(row => row.check.StartsWith("Simulated")).ToArray();
        Check.That(rows.Count(row => row.verdict == Verdict.Note && row.measured.Contains("+6.0 dB")) == 10);
    }

    [Test]
    public static void StoppingItEarlyGivesTheSpeakersBack()
    {
        var engine = new Engine();
        var frames = new SelfTest(engine, engine, engine).Run();
        while (frames.MoveNext() && !engine.IsOffline)
            engine.NextFrame();
        Check.That(engine.IsOffline);
        ((IDisposable)frames).Dispose();
        Check.That(!engine.IsOffline);
    }
}
