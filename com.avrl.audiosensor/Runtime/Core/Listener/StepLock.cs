using System;

namespace Avrl.Audio.Core
{
    /// <summary>Makes each frame one fixed step, since the engine's mixer sees new positions once a frame.</summary>
    sealed class StepLock
    {
        // Settings come back from the engine slightly rounded.
        const float k_Tolerance = 1e-5f;

        readonly IEngineClock m_Clock;
        float? m_OverriddenTimeScale;
        float? m_OverriddenFrameTime;
        int? m_OverriddenVSync;

        public StepLock(IEngineClock clock) => m_Clock = clock;

        /// <summary>Call every frame: the trainer may send its settings at any decision.</summary>
        public void OverrideSettings()
        {
            if (m_Clock.TimeScale > 1)
                (m_OverriddenTimeScale, m_Clock.TimeScale) = (m_Clock.TimeScale, 1);
            if (Math.Abs(m_Clock.FrameTime - m_Clock.StepTime) > k_Tolerance)
                (m_OverriddenFrameTime, m_Clock.FrameTime) = (m_Clock.FrameTime, m_Clock.StepTime);
            if (m_Clock.VSync != 0)
                (m_OverriddenVSync, m_Clock.VSync) = (m_Clock.VSync, 0);
        }

        /// <summary>Puts back the settings that were last overridden.</summary>
        public void Release()
        {
            if (m_OverriddenTimeScale is float timeScale)
                m_Clock.TimeScale = timeScale;
            if (m_OverriddenFrameTime is float frameTime)
                m_Clock.FrameTime = frameTime;
            if (m_OverriddenVSync is int vSync)
                m_Clock.VSync = vSync;
            (m_OverriddenTimeScale, m_OverriddenFrameTime, m_OverriddenVSync) = (null, null, null);
        }
    }
}
