using System;

namespace Avrl.Audio.Core
{
    /// <summary>Gives one sensor the engine's mix at its own rate, less what belongs to its last episode.</summary>
    sealed class ListenerEar
    {
        readonly StreamResampler m_LeftResampler = new StreamResampler();
        readonly StreamResampler m_RightResampler = new StreamResampler();
        bool m_PoseIsUnsent = true;
        int m_StaleFrames;

        public Hearing Hearing { get; }

        public ListenerEar(Hearing hearing) => (Hearing, hearing.EpisodeBegan) = (hearing, () => m_PoseIsUnsent = true);

        /// <summary>Only now does the mixer learn where things are, and it may have mixed a block ahead.</summary>
        public void EndFrame(int blockFrames)
        {
            if (!m_PoseIsUnsent)
                return;
            (m_PoseIsUnsent, m_StaleFrames) = (false, blockFrames);
            m_LeftResampler.Clear();
            m_RightResampler.Clear();
        }

        public void Hear(Stereo sound, int rate)
        {
            var stale = Math.Min(m_StaleFrames, sound.Frames);
            m_StaleFrames -= stale;
            sound = sound.Skip(stale);
            if (m_PoseIsUnsent || sound.Frames == 0)
                return;
            if (Hearing.Format.Rate is int wanted && wanted != rate)
            {
                var step = (double)rate / wanted;
                sound = new Stereo(
                    m_LeftResampler.Resample(sound.Left, step), m_RightResampler.Resample(sound.Right, step));
            }
            Hearing.Hear(sound.Left, sound.Right);
        }
    }
}
