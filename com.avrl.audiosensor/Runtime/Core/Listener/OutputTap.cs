using System;

namespace Avrl.Audio.Core
{
    /// <summary>Turns overlapping looks at the engine's recent output into one stream with each frame once.</summary>
    public sealed class OutputTap
    {
        const int k_ShortestRead = 1024;
        const int k_ReadSizes = 5;
        const int k_LongestRead = k_ShortestRead << (k_ReadSizes - 1);
        const int k_Attempts = 3;

        readonly IAudioOutput m_Output;
        readonly Hearing m_Hearing;
        readonly float[][] m_Left = new float[k_ReadSizes][];
        readonly float[][] m_Right = new float[k_ReadSizes][];
        readonly StreamResampler m_LeftResampler = new StreamResampler();
        readonly StreamResampler m_RightResampler = new StreamResampler();
        double m_HeardUntil;
        bool m_EpisodeIsNew;
        bool m_PoseIsUnsent;

        public OutputTap(IAudioOutput output, Hearing hearing)
        {
            (m_Output, m_Hearing) = (output, hearing);
            for (var size = 0; size < k_ReadSizes; size++)
                (m_Left[size], m_Right[size]) = (new float[k_ShortestRead << size], new float[k_ShortestRead << size]);
            // The engine starts to record its output at the first read.
            output.Read(m_Left[k_ReadSizes - 1], m_Right[k_ReadSizes - 1]);
            hearing.EpisodeBegan = () => m_EpisodeIsNew = m_PoseIsUnsent = true;
            hearing.EpisodeBegan();
        }

        /// <summary>Call after each frame: only then does the engine's mixer learn where things have moved.</summary>
        public void EndFrame() => m_PoseIsUnsent = false;

        /// <summary>Hears what was mixed since the last call.</summary>
        public void Step()
        {
            var rate = m_Output.Rate;
            if (rate <= 0 || m_PoseIsUnsent)
                return;
            var block = (double)m_Output.BlockFrames / rate;
            // The block being mixed now may still be the last episode's. A clock far behind has been restarted.
            if (m_EpisodeIsNew || m_Output.Time < m_HeardUntil - 2 * block)
            {
                (m_HeardUntil, m_EpisodeIsNew) = (m_Output.Time + block, false);
                m_LeftResampler.Clear();
                m_RightResampler.Clear();
            }
            for (var attempt = 1; ; attempt++)
            {
                var time = m_Output.Time;
                var frames = (int)Math.Min(Math.Round((time - m_HeardUntil) * rate), k_LongestRead);
                if (frames <= 0)
                    return;
                var size = 0;
                while (m_Left[size].Length < frames)
                    size++;
                m_Output.Read(m_Left[size], m_Right[size]);
                // The engine mixes on another thread, and may have moved on during the read.
                if (m_Output.Time != time && attempt < k_Attempts)
                    continue;
                m_HeardUntil = time;
                var first = m_Left[size].Length - frames;
                Hear(m_Left[size].AsSpan(first), m_Right[size].AsSpan(first), rate);
                return;
            }
        }

        void Hear(ReadOnlySpan<float> left, ReadOnlySpan<float> right, int rate)
        {
            if (m_Hearing.Format.Rate is int wanted && wanted != rate)
            {
                left = m_LeftResampler.Resample(left, (double)rate / wanted);
                right = m_RightResampler.Resample(right, (double)rate / wanted);
            }
            m_Hearing.Hear(left, right);
        }
    }
}
