using System;
using System.Collections.Generic;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// Finds out whether the offline mix works on this machine: half a second of steps must give as much sound, with a
    /// known click where it was played. The click is noise, which can be told from whatever else the game plays.
    /// </summary>
    sealed class OfflineProof
    {
        // The first frames may have begun before the frame time was fixed.
        const int k_WarmUpSteps = 2;
        const double k_LeastSeconds = 0.25;
        const int k_ClickFrames = 1024;
        const float k_ClickAmplitude = 0.5f;

        readonly IProbe m_Probe;
        readonly int m_Rate;
        readonly int m_Block;
        readonly double m_FramesPerStep;
        readonly int m_LongestDelay;
        readonly int m_ClickStep;
        readonly float[] m_Click = new float[k_ClickFrames];
        readonly List<float> m_Heard = new List<float>();
        int m_Steps = -k_WarmUpSteps;

        public bool IsDone => m_Steps >= 2 * m_ClickStep;

        public OfflineProof(IAudioOutput output, IProbe probe, double stepTime)
        {
            (m_Probe, m_Rate, m_Block) = (probe, output.Rate, output.BlockFrames);
            m_FramesPerStep = stepTime * m_Rate;
            m_LongestDelay = 2 * (m_Block + (int)m_FramesPerStep);
            var framesAfterClick = Math.Max(k_LeastSeconds * m_Rate, m_LongestDelay + m_Block + k_ClickFrames);
            m_ClickStep = (int)Math.Ceiling(framesAfterClick / m_FramesPerStep);
            var random = new Random(0);
            for (var i = 0; i < m_Click.Length; i++)
                m_Click[i] = random.Next(2) == 0 ? k_ClickAmplitude : -k_ClickAmplitude;
            // The engine fades a sound in, so silence leads.
            var clip = new float[k_ClickFrames / 4 + k_ClickFrames];
            m_Click.CopyTo(clip, k_ClickFrames / 4);
            probe.Load(clip, m_Rate, false);
        }

        /// <summary>Takes one step's sound.</summary>
        public void Hear(Stereo sound)
        {
            if (++m_Steps > 0)
                m_Heard.AddRange(sound.Left.ToArray());
            if (m_Steps == m_ClickStep)
                m_Probe.Play();
        }

        /// <summary>Once done: what was wrong with the mix, or null.</summary>
        public string Fault()
        {
            var expected = (int)Math.Round(m_Steps * m_FramesPerStep);
            if (Math.Abs(m_Heard.Count - expected) > m_Block + m_Steps)
                return $"it gave {m_Heard.Count} samples for {m_Steps} steps, not {expected}";
            if (!(FindClick() is int found))
                return "a test click did not arrive";
            var delay = found - k_ClickFrames / 4 - (int)(m_ClickStep * m_FramesPerStep);
            return Math.Abs(delay) > m_LongestDelay ? $"a test click was {1000 * delay / m_Rate} ms out of time" : null;
        }

        // By chance, the match with other sound has a spread of one; a million places stay below six.
        int? FindClick()
        {
            var (heard, best, found) = (m_Heard.ToArray(), 6.0, (int?)null);
            for (var start = 0; start + k_ClickFrames <= heard.Length; start++)
            {
                var energy = SampleLoops.Energy(heard.AsSpan(start, k_ClickFrames));
                var sum = 0f;
                for (var i = 0; energy > 0 && i < k_ClickFrames; i++)
                    sum += heard[start + i] * m_Click[i];
                var match = sum / (k_ClickAmplitude * Math.Sqrt(energy));
                if (match > best)
                    (best, found) = (match, start);
            }
            return found;
        }
    }
}
