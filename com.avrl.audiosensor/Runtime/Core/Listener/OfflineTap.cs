using System;

namespace Avrl.Audio.Core
{
    /// <summary>Takes each frame's sound from the engine's offline mix.</summary>
    sealed class OfflineTap
    {
        readonly IAudioOutput m_Output;
        float[] m_Interleaved = Array.Empty<float>();
        float[] m_Left = Array.Empty<float>();
        float[] m_Right = Array.Empty<float>();

        public OfflineTap(IAudioOutput output) => m_Output = output;

        /// <summary>Call once a frame. It is empty if nothing was due, or the engine would not mix it.</summary>
        public Stereo Take()
        {
            var (frames, channels) = (Math.Max(m_Output.FramesDue, 0), m_Output.Channels);
            if (m_Left.Length < frames)
                (m_Left, m_Right) = (new float[frames], new float[frames]);
            if (m_Interleaved.Length < frames * channels)
                m_Interleaved = new float[frames * channels];
            if (!m_Output.Render(m_Interleaved.AsSpan(0, frames * channels)))
                return default;
            var right = Math.Min(1, channels - 1);
            for (var i = 0; i < frames; i++)
                (m_Left[i], m_Right[i]) = (m_Interleaved[i * channels], m_Interleaved[i * channels + right]);
            return new Stereo(m_Left.AsSpan(0, frames), m_Right.AsSpan(0, frames));
        }
    }
}
