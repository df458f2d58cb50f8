using System;
using System.Collections;
using System.Linq;
using System.Numerics;

namespace Avrl.Audio.Core
{
    /// <summary>Checks what the sensors assume of the engine, by listening to known sounds.</summary>
    public sealed class SelfTest
    {
        const int k_ClipRate = 48000;
        const int k_ClipSeconds = 4;
        const float k_Amplitude = 0.5f;

        // Seconds.
        const double k_Settle = 0.3;
        const double k_Listen = 0.4;
        const double k_LongestOffline = 20;

        // Further from Unity than these, a model should be trained and played with the same source.
        const double k_NearDecibels = 3;
        const double k_NearBalance = 0.2;

        static readonly (int degrees, int metres)[] k_Places =
            { (0, 1), (0, 4), (0, 16), (-90, 2), (-30, 2), (30, 2), (60, 2), (90, 2), (135, 2), (180, 2) };

        readonly IAudioOutput m_Output;
        readonly IProbe m_Probe;
        readonly IEngineClock m_Clock;
        readonly LiveTap m_Tap;
        readonly Hearing m_Hearing = new Hearing(new AudioFormat());
        readonly float[] m_Tone = Enumerable.Range(0, k_ClipSeconds * k_ClipRate)
            .Select(i => k_Amplitude * (float)Math.Sin(2 * Math.PI * 440 * i / k_ClipRate)).ToArray();
        long m_FramesHeard;

        public SelfTestReport Report { get; } = new SelfTestReport();

        public SelfTest(IAudioOutput output, IProbe probe, IEngineClock clock) =>
            (m_Output, m_Probe, m_Clock, m_Tap) = (output, probe, clock, new LiveTap(output));

        /// <summary>Move it on once a frame, after the game's scripts. It fills <see cref="Report"/>.</summary>
        public IEnumerator Run()
        {
            foreach (var part in new[] { Output(), Offline(), Playhead(), Space() })
            {
                foreach (var frame in part)
                    yield return frame;
            }
            m_Probe.Stop();
        }

        IEnumerable Output()
        {
            m_Probe.Load(m_Tone, k_ClipRate, true);
            var copy = m_Probe.ReadPlayer().Clip?.Samples;
            var isCopied = copy?.Length == m_Tone.Length && copy.Zip(m_Tone, (a, b) => Math.Abs(a - b)).Max() < 1e-3;
            Report.Add("A clip's samples can be read", isCopied, $"{copy?.Length ?? 0} of {m_Tone.Length}");
            m_Probe.Play();
            foreach (var frame in Listen())
                yield return frame;
            Report.Add("Output arrives", m_Hearing.Level > 0.01, Text($"RMS {m_Hearing.Level:F3}"));

            var (start, before) = (m_Clock.Now, m_FramesHeard);
            foreach (var frame in Wait(2))
                yield return frame;
            var pace = (m_FramesHeard - before) / (m_Clock.Now - start) / Math.Max(m_Output.Rate, 1);
            Report.Add("Output keeps to the wall clock", Math.Abs(pace - 1) < 0.1, Text($"{pace:F2}x real time"));

            var longest = 0;
            for (var size = LiveTap.SafeRead; size <= LiveTap.LongestRead; size *= 2)
            {
                var left = new float[size];
                m_Output.Read(left, new float[size]);
                longest = SampleLoops.Energy(left) > 0 ? size : longest;
            }
            Report.Add("Long reads work", longest == LiveTap.LongestRead, $"up to {longest} frames", Verdict.Note);
            m_Probe.Stop();
        }

        // It goes the way that training does.
        IEnumerable Offline()
        {
            string said = null;
            var mix = new ListenerMix(m_Output, m_Probe, m_Clock, message => said = message) { IsTraining = true };
            mix.Add(new Hearing(new AudioFormat()));
            try
            {
                for (var end = m_Clock.Now + k_LongestOffline; said == null && m_Clock.Now < end; mix.EndFrame())
                    yield return null;
                var works = said != null && mix.IsOffline;
                Report.Add("The offline mix keeps time", works, said ?? "too few frames to tell", Verdict.Note);
            }
            finally
            {
                mix.Release();
            }
        }

        IEnumerable Playhead()
        {
            m_Probe.Load(m_Tone, k_ClipRate, false);
            var start = m_Clock.Now;
            m_Probe.Play();
            foreach (var frame in Wait(1))
                yield return frame;
            CheckPlayhead("The playhead keeps to the wall clock", true, m_Clock.Now - start, Playback.Slack);
            m_Probe.Play();
            CheckPlayhead("Play rewinds it", true, 0, Playback.Slack);
            foreach (var frame in Wait(k_Settle))
                yield return frame;
            m_Probe.Pause();
            var paused = (double)m_Probe.ReadPlayer().Playhead / k_ClipRate;
            foreach (var frame in Wait(k_Settle))
                yield return frame;
            CheckPlayhead("Pause holds it", false, Math.Max(paused, k_Settle), Playback.Slack);
            m_Probe.Stop();
            CheckPlayhead("Stop rewinds it", false, 0, 0);
            m_Probe.PlayOneShot();
            foreach (var frame in Wait(k_Settle))
                yield return frame;
            CheckPlayhead("PlayOneShot leaves it alone", true, 0, 0);
        }

        IEnumerable Space()
        {
            var (leftBalance, rightBalance) = (0f, 0f);
            m_Probe.Load(m_Tone, k_ClipRate, true);
            m_Probe.Play();
            foreach (var (degrees, metres) in k_Places)
            {
                var (sine, cosine) = (MathF.Sin(degrees * MathF.PI / 180), MathF.Cos(degrees * MathF.PI / 180));
                var position = metres * new Vector3(sine, 0, cosine);
                m_Probe.Place(position);
                foreach (var frame in Listen())
                    yield return frame;
                CompareWithSimulated($"Simulated at {degrees} degrees, {metres} m", position);
                leftBalance = degrees == -90 ? m_Hearing.Balance : leftBalance;
                rightBalance = degrees == 90 ? m_Hearing.Balance : rightBalance;
            }
            Report.Add("Left is left", leftBalance < -k_NearBalance && rightBalance > k_NearBalance,
                Text($"balance {leftBalance:F2} on the left, {rightBalance:F2} on the right"));
        }

        void CompareWithSimulated(string check, Vector3 position)
        {
            var (world, ear) = (new SoundWorld(() => 0), new Ear(new Hearing(new AudioFormat())));
            world.Add(ear);
            world.PlayOneShot(Emission.At(position), new Clip(m_Tone, k_ClipRate));
            world.Step(Array.Empty<SoundSource>(), k_Listen);
            ear.Hearing.Decide();
            var decibels = 20 * Math.Log10(ear.Hearing.Level / m_Hearing.Level);
            var (ours, unitys) = (ear.Hearing.Balance, m_Hearing.Balance);
            var measured = m_Hearing.Level > 0
                ? Text($"level {decibels:+0.0;-0.0} dB from Unity's; balance {ours:F2}, Unity's {unitys:F2}")
                : "Unity's mix is silent";
            var isNear = Math.Abs(decibels) < k_NearDecibels && Math.Abs(ours - unitys) < k_NearBalance;
            Report.Add(check, isNear, measured, Verdict.Note);
        }

        void CheckPlayhead(string check, bool isPlaying, double seconds, double tolerance)
        {
            var state = m_Probe.ReadPlayer();
            var at = (double)state.Playhead / k_ClipRate;
            Report.Add(check, state.IsPlaying == isPlaying && Math.Abs(at - seconds) <= tolerance,
                Text($"{(state.IsPlaying ? "playing" : "not playing")} at {at:F2} s, expected at {seconds:F2} s"));
        }

        IEnumerable Listen()
        {
            foreach (var frame in Wait(k_Settle))
                yield return frame;
            m_Hearing.Clear();
            foreach (var frame in Wait(k_Listen))
                yield return frame;
            m_Hearing.Decide();
        }

        IEnumerable Wait(double seconds)
        {
            for (var end = m_Clock.Now + seconds; m_Clock.Now < end; Hear())
                yield return null;
        }

        void Hear()
        {
            var sound = m_Tap.Take();
            m_FramesHeard += sound.Frames;
            m_Hearing.Hear(sound.Left, sound.Right);
        }

        static string Text(FormattableString text) => FormattableString.Invariant(text);
    }
}
