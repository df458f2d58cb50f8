using System;

namespace Avrl.Audio.Core
{
    /// <summary>Turns the sound that reaches one agent into its observation. It matches avrl.audio.sensor.</summary>
    public sealed class Hearing
    {
        public const float Silence = 0.5f;

        readonly IWindow[] m_Windows;
        readonly float[] m_Observation;
        readonly float[] m_Marked;
        readonly float[] m_Mono = new float[256];
        readonly Func<bool> m_IsPresent;
        double m_LeftEnergy;
        double m_RightEnergy;
        long m_Frames;
        long m_DecisionsInEpisode;

        /// <summary>Tells whatever feeds it that an episode has begun.</summary>
        internal Action EpisodeBegan;

        public AudioFormat Format { get; }

        public ReadOnlySpan<float> Observation => m_Observation;

        /// <summary>What the policy gets: an episode's first observation has the <see cref="EpisodeMark"/>.</summary>
        public ReadOnlySpan<float> ForPolicy
        {
            get
            {
                if (m_DecisionsInEpisode > 1)
                    return m_Observation;
                Observation.CopyTo(m_Marked);
                EpisodeMark.Put(m_Marked, Format.Samples);
                return m_Marked;
            }
        }

        /// <summary>RMS at the left ear between the last two decisions.</summary>
        public float LeftLevel { get; private set; }

        /// <summary>RMS at the right ear between the last two decisions.</summary>
        public float RightLevel { get; private set; }

        /// <summary>RMS of both ears together.</summary>
        public float Level => MathF.Sqrt((LeftLevel * LeftLevel + RightLevel * RightLevel) / 2);

        /// <summary>From -1, all on the left, to 1, all on the right; 0 in silence.</summary>
        public float Balance => LeftLevel + RightLevel > 0 ? (RightLevel - LeftLevel) / (LeftLevel + RightLevel) : 0;

        /// <param name="format">The layout of the observation.</param>
        /// <param name="isPresent">Asked once a decision; false makes that decision silent. Null: always.</param>
        public Hearing(AudioFormat format, Func<bool> isPresent = null)
        {
            (Format, m_IsPresent) = (format, isPresent);
            (m_Observation, m_Marked) = (new float[format.Size], new float[format.Size]);
            m_Windows = new IWindow[format.Channels];
            for (var channel = 0; channel < format.Channels; channel++)
                m_Windows[channel] =
                    format.Rate == null ? new SpanWindow(format.PerEar) : new LatestWindow(format.PerEar);
            Clear();
        }

        public void Hear(ReadOnlySpan<float> left, ReadOnlySpan<float> right)
        {
            m_Frames += left.Length;
            m_LeftEnergy += SampleLoops.Energy(left);
            m_RightEnergy += SampleLoops.Energy(right);
            if (Format.Channels == 2)
            {
                m_Windows[0].Add(left);
                m_Windows[1].Add(right);
                return;
            }
            for (var start = 0; start < left.Length; start += m_Mono.Length)
            {
                var mono = m_Mono.AsSpan(0, Math.Min(m_Mono.Length, left.Length - start));
                SampleLoops.Mean(left.Slice(start), right.Slice(start), mono);
                m_Windows[0].Add(mono);
            }
        }

        /// <summary>
        /// Adds the sound since the last decision to the observation. If no time has passed, as when an episode ends
        /// in the step of a decision, the observation stays as it is.
        /// </summary>
        public void Decide()
        {
            m_DecisionsInEpisode++;
            if (m_Frames == 0)
                return;
            m_Observation.AsSpan(Format.Samples).CopyTo(m_Observation);
            var newest = m_Observation.AsSpan(Format.Size - Format.Samples);
            for (var channel = 0; channel < m_Windows.Length; channel++)
                m_Windows[channel].Take(newest.Slice(channel * Format.PerEar, Format.PerEar));
            var present = m_IsPresent?.Invoke() ?? true;
            foreach (ref var sample in newest)
                sample = present && !float.IsNaN(sample) ? Math.Clamp(sample / 2 + Silence, 0, 1) : Silence;
            LeftLevel = present ? (float)Math.Sqrt(m_LeftEnergy / m_Frames) : 0;
            RightLevel = present ? (float)Math.Sqrt(m_RightEnergy / m_Frames) : 0;
            (m_LeftEnergy, m_RightEnergy, m_Frames) = (0, 0, 0);
        }

        public void BeginEpisode()
        {
            Clear();
            m_DecisionsInEpisode = 0;
            EpisodeBegan?.Invoke();
        }

        /// <summary>Forgets all that was heard. The episode, and with it the model's memory, goes on.</summary>
        public void Clear()
        {
            m_Observation.AsSpan().Fill(Silence);
            foreach (var window in m_Windows)
                window.Clear();
            (m_LeftEnergy, m_RightEnergy, m_Frames, LeftLevel, RightLevel) = (0, 0, 0, 0, 0);
        }
    }
}
