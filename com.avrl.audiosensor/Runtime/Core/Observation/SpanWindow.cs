using System;

namespace Avrl.Audio.Core
{
    /// <summary>Cuts the sound since the last decision into slices and keeps each one's largest sample.</summary>
    sealed class SpanWindow : IWindow
    {
        const int k_LeastCapacity = 1 << 14;

        // Decisions may be any time apart. When this fills up, neighbours merge into their peak, so memory is fixed
        // and no sound is lost.
        readonly float[] m_Peaks;
        int m_Count;
        long m_FramesPerPeak = 1;
        long m_RoomInLastPeak;

        public SpanWindow(int slices) => m_Peaks = new float[Math.Max(k_LeastCapacity, 4 * slices)];

        public void Add(ReadOnlySpan<float> sound)
        {
            if (m_FramesPerPeak == 1 && sound.TryCopyTo(m_Peaks.AsSpan(m_Count)))
            {
                m_Count += sound.Length;
                return;
            }
            foreach (var sample in sound)
            {
                if (m_RoomInLastPeak == 0)
                {
                    if (m_Count == m_Peaks.Length)
                        MergeNeighbours();
                    m_Peaks[m_Count++] = 0;
                    m_RoomInLastPeak = m_FramesPerPeak;
                }
                m_Peaks[m_Count - 1] = Larger(m_Peaks[m_Count - 1], sample);
                m_RoomInLastPeak--;
            }
        }

        public void Take(Span<float> samples)
        {
            for (var slice = 0; slice < samples.Length; slice++)
            {
                var start = (int)((long)slice * m_Count / samples.Length);
                var stop = (int)((slice + 1L) * m_Count / samples.Length);
                samples[slice] = SampleLoops.Peak(m_Peaks, start, Math.Max(stop - start, 1));
            }
            Clear();
        }

        public void Clear() => (m_Count, m_FramesPerPeak, m_RoomInLastPeak) = (0, 1, 0);

        void MergeNeighbours()
        {
            m_Count /= 2;
            m_FramesPerPeak *= 2;
            for (var i = 0; i < m_Count; i++)
                m_Peaks[i] = Larger(m_Peaks[2 * i], m_Peaks[2 * i + 1]);
        }

        static float Larger(float first, float second) => Math.Abs(second) > Math.Abs(first) ? second : first;
    }
}
