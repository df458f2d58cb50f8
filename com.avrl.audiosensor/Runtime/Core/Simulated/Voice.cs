using System;
using System.Collections.Generic;

namespace Avrl.Audio.Core
{
    /// <summary>One clip being played on the simulation clock.</summary>
    sealed class Voice
    {
        readonly Dictionary<Ear, WallFilter> m_WallFilters = new Dictionary<Ear, WallFilter>();
        Clip m_Clip;
        double m_Cursor;

        public bool Loop;
        public bool Paused;
        public float Pitch = 1;

        public bool IsSounding => m_Clip != null && !Paused;

        public void Start(Clip clip, double cursor)
        {
            (m_Clip, m_Cursor, Paused) = (clip?.Length > 0 ? clip : null, cursor, false);
            foreach (var filter in m_WallFilters.Values)
                filter.Clear();
        }

        public void Stop() => (m_Clip, Paused) = (null, false);

        /// <summary>Renders from <paramref name="delay"/> seconds ahead, without moving on.</summary>
        public void Render(int rate, double delay, Span<float> output)
        {
            var speed = (double)Pitch * m_Clip.Rate;
            var samples = m_Clip.Samples;
            if (samples == null)
                output.Clear();
            else
                Mixer.Play(samples, m_Cursor + delay * speed, speed / rate, Loop, output);
        }

        public void Advance(double seconds)
        {
            m_Cursor += seconds * Pitch * m_Clip.Rate;
            if (Loop)
                m_Cursor = Mixer.Wrap(m_Cursor, m_Clip.Length);
            else if (m_Cursor < 0 || m_Cursor >= m_Clip.Length)
                Stop();
        }

        public WallFilter WallFilterFor(Ear ear)
        {
            if (!m_WallFilters.TryGetValue(ear, out var filter))
                m_WallFilters[ear] = filter = new WallFilter();
            return filter;
        }

        public void Forget(Ear ear) => m_WallFilters.Remove(ear);
    }
}
