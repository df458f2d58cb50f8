using System;

namespace Avrl.Audio.Core
{
    /// <summary>Changes the rate of sound that arrives in pieces, with no seam between them.</summary>
    sealed class StreamResampler
    {
        // The last frame of the piece before, then this piece.
        float[] m_Input = new float[1];
        float[] m_Output = Array.Empty<float>();
        double m_Cursor = 1;

        public void Clear() => (m_Input[0], m_Cursor) = (0, 1);

        /// <summary>Returns frames <paramref name="step"/> input frames apart, valid until the next call.</summary>
        public ReadOnlySpan<float> Resample(ReadOnlySpan<float> piece, double step)
        {
            var frames = (int)Math.Max(Math.Ceiling((piece.Length - m_Cursor) / step), 0);
            if (m_Input.Length <= piece.Length)
                Array.Resize(ref m_Input, 2 * piece.Length);
            if (m_Output.Length < frames)
                m_Output = new float[2 * frames];
            piece.CopyTo(m_Input.AsSpan(1));
            Mixer.Play(m_Input, m_Cursor, step, false, m_Output.AsSpan(0, frames));
            m_Cursor = Math.Max(m_Cursor + frames * step - piece.Length, 0);
            m_Input[0] = m_Input[piece.Length];
            return m_Output.AsSpan(0, frames);
        }
    }
}
