using System;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// Holds the simulation to the wall clock, which the engine's mixer follows. Each frame is one step, since the
    /// mixer sees new positions once a frame, and time lost to the trainer is not made up in a burst of deaf steps.
    /// </summary>
    public sealed class RealTimeHold
    {
        // Settings come back from the engine slightly rounded.
        const float k_Tolerance = 1e-5f;

        readonly IEngineClock m_Clock;
        float? m_OverriddenTimeScale;
        float? m_OverriddenFrameTime;
        double m_LastStepDue = double.NegativeInfinity;

        public RealTimeHold(IEngineClock clock) => m_Clock = clock;

        /// <summary>Call every frame: the trainer may send its settings at any decision.</summary>
        public void OverrideSettings()
        {
            if (m_Clock.TimeScale > 1)
                (m_OverriddenTimeScale, m_Clock.TimeScale) = (m_Clock.TimeScale, 1);
            if (Math.Abs(m_Clock.FrameTime - m_Clock.StepTime) > k_Tolerance)
                (m_OverriddenFrameTime, m_Clock.FrameTime) = (m_Clock.FrameTime, m_Clock.StepTime);
        }

        public void WaitForStep()
        {
            var now = m_Clock.Now;
            m_LastStepDue = Math.Max(m_LastStepDue + m_Clock.StepTime, now);
            if (m_LastStepDue > now)
                m_Clock.Sleep(m_LastStepDue - now);
        }

        /// <summary>Puts back the settings that were last overridden.</summary>
        public void Release()
        {
            m_Clock.TimeScale = m_OverriddenTimeScale ?? m_Clock.TimeScale;
            m_Clock.FrameTime = m_OverriddenFrameTime ?? m_Clock.FrameTime;
            m_OverriddenTimeScale = m_OverriddenFrameTime = null;
        }
    }
}
