using System;

namespace Avrl.Audio.Core
{
    /// <summary>Keeps the newest consecutive samples, which may reach back further than one decision.</summary>
    sealed class LatestWindow : IWindow
    {
        readonly float[] m_Newest;

        public LatestWindow(int samples) => m_Newest = new float[samples];

        public void Add(ReadOnlySpan<float> sound)
        {
            var fresh = Math.Min(sound.Length, m_Newest.Length);
            m_Newest.AsSpan(fresh).CopyTo(m_Newest);
            sound.Slice(sound.Length - fresh).CopyTo(m_Newest.AsSpan(m_Newest.Length - fresh));
        }

        public void Take(Span<float> samples) => m_Newest.AsSpan().CopyTo(samples);

        public void Clear() => m_Newest.AsSpan().Clear();
    }
}
