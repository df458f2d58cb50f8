using System;

namespace Avrl.Audio.Core
{
    /// <summary>Tells a fault from a passing state, such as a fade from silence or a change of scene.</summary>
    public sealed class LastingFault
    {
        /// <summary>Seconds of play.</summary>
        public const double Patience = 5;

        double m_Seconds;

        /// <summary>The fault that has lasted, or null. It stays until all has been well for as long.</summary>
        public string Fault { get; private set; }

        /// <summary>Takes what was wrong, or null, for the last <paramref name="seconds"/>.</summary>
        public void Observe(string fault, double seconds)
        {
            m_Seconds = Math.Clamp(m_Seconds + (fault == null ? -seconds : seconds), 0, Patience);
            Fault = m_Seconds == Patience ? fault : m_Seconds == 0 ? null : Fault;
        }
    }
}
