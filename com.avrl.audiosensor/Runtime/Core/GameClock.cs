using System;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// Hands out the game's time as seconds of sound, each once, however the game steps its Academy: at every physics
    /// tick, at some of them, or from Update.
    /// </summary>
    public sealed class GameClock
    {
        double? m_HeardUntil;
        double? m_LastStep;
        bool m_LastStepSharedTime;

        /// <summary>
        /// The game takes several Academy steps at one moment. It then runs a simulation of its own, and each step
        /// counts as one tick.
        /// </summary>
        public bool StepsShareTime { get; private set; }

        /// <summary>The seconds to hear before an Academy step at game time <paramref name="now"/>.</summary>
        public double BeforeStep(double now, double tick)
        {
            var sharesTime = now == m_LastStep;
            StepsShareTime = sharesTime || m_LastStepSharedTime;
            (m_LastStep, m_LastStepSharedTime) = (now, sharesTime);
            if (m_HeardUntil != null && !StepsShareTime)
                return AfterTick(now);
            m_HeardUntil = now;
            return tick;
        }

        /// <summary>The seconds to hear after a physics tick: none if an Academy step has taken them.</summary>
        public double AfterTick(double now)
        {
            if (!(m_HeardUntil is double before) || StepsShareTime)
                return 0;
            m_HeardUntil = Math.Max(before, now);
            return m_HeardUntil.Value - before;
        }
    }
}
