using System;

namespace Avrl.Audio.Core
{
    /// <summary>Turns overlapping looks at the engine's recent output into one stream with each frame once.</summary>
    sealed class LiveTap
    {
        /// <summary>Frames. Longer reads are reported to give nothing in some players.</summary>
        public const int SafeRead = 1024;

        public const int LongestRead = SafeRead << (k_ReadSizes - 1);

        const int k_ReadSizes = 5;
        const int k_Attempts = 3;

        readonly IAudioOutput m_Output;
        readonly float[][] m_Left = new float[k_ReadSizes][];
        readonly float[][] m_Right = new float[k_ReadSizes][];
        double m_HeardUntil;

        /// <summary>Sound was lost, because the engine gave nothing for a read that was long enough.</summary>
        public bool LongReadFailed { get; private set; }

        public LiveTap(IAudioOutput output)
        {
            m_Output = output;
            for (var size = 0; size < k_ReadSizes; size++)
                (m_Left[size], m_Right[size]) = (new float[SafeRead << size], new float[SafeRead << size]);
            Restart();
        }

        /// <summary>Passes over all that was mixed until now.</summary>
        public void Restart()
        {
            // The engine starts to record its output at the first read.
            Read(0);
            m_HeardUntil = m_Output.Time;
        }

        /// <summary>What was mixed since the last call.</summary>
        public Stereo Take()
        {
            // A clock that has gone back belongs to an engine that was restarted.
            if (m_Output.Time < m_HeardUntil)
                Restart();
            for (var attempt = 1; ; attempt++)
            {
                var time = m_Output.Time;
                var frames = (int)Math.Min(Math.Round((time - m_HeardUntil) * m_Output.Rate), LongestRead);
                if (frames <= 0)
                    return default;
                var needed = 0;
                while (m_Left[needed].Length < frames)
                    needed++;
                var size = LongestReadWithSound(needed);
                // The engine mixes on another thread, and may have moved on during the read.
                if (m_Output.Time != time && attempt < k_Attempts)
                    continue;
                m_HeardUntil = time;
                LongReadFailed |= size < needed;
                return new Stereo(m_Left[size], m_Right[size]).Skip(Math.Max(m_Left[size].Length - frames, 0));
            }
        }

        // A read that fails looks like silence, so silence counts only if the shorter reads agree.
        int LongestReadWithSound(int needed)
        {
            for (var size = needed; size >= 0; size--)
            {
                if (Read(size))
                    return size;
            }
            return needed;
        }

        /// <summary>Returns whether there was any sound.</summary>
        bool Read(int size)
        {
            var (left, right) = (m_Left[size], m_Right[size]);
            left.AsSpan().Clear();
            right.AsSpan().Clear();
            m_Output.Read(left, right);
            return SampleLoops.Energy(left) + SampleLoops.Energy(right) > 0;
        }
    }
}
