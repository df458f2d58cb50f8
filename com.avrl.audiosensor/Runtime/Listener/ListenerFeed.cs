using System;
using System.Collections.Generic;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Gives Listener sensors the engine's output, and keeps a trainer from outrunning it.</summary>
    sealed class ListenerFeed
    {
        // Seconds. A longer gap between steps is a pause, not a sign that audio has stopped.
        const double k_LongestStep = 0.1;

        readonly List<AudioSensorComponent> m_Sensors = new List<AudioSensorComponent>();
        readonly Dictionary<AudioSensorComponent, OutputTap> m_Taps = new Dictionary<AudioSensorComponent, OutputTap>();
        readonly ListenerOutput m_Output = new ListenerOutput();
        readonly EngineClock m_Clock = new EngineClock();
        readonly SetupCheck m_Check = new SetupCheck();
        readonly RealTimeHold m_Hold;
        double m_LastOutputTime;
        double m_LastWallTime;
        double m_Stalled;
        bool m_ExplainedSpeed;

        public bool IsUsed => m_Sensors.Count > 0;

        public ListenerFeed() => m_Hold = new RealTimeHold(m_Clock);

        public void Add(AudioSensorComponent sensor)
        {
            m_Sensors.Add(sensor);
            m_Taps[sensor] = new OutputTap(m_Output, sensor.Hearing);
        }

        public void Remove(AudioSensorComponent sensor)
        {
            m_Taps.Remove(sensor);
            if (m_Sensors.Remove(sensor) && !IsUsed)
                m_Hold.Release();
        }

        public void EndFrame(AudioSensorComponent sensor)
        {
            if (!m_Taps.TryGetValue(sensor, out var tap))
                return;
            tap.EndFrame();
            if (Training.IsOn)
                m_Hold.OverrideSettings();
        }

        public void Step()
        {
            if (!IsUsed)
                return;
            ExplainSpeed();
            if (Training.IsOn)
                m_Hold.WaitForStep();
            var isFaulty = m_Check.Report(m_Check.OfListeners(m_Sensors, StalledSeconds()), m_Sensors[0]);
            foreach (var sensor in m_Sensors)
            {
                if (isFaulty || AudioListener.pause)
                    sensor.Hearing.Clear();
                else
                    m_Taps[sensor].Step();
            }
        }

        double StalledSeconds()
        {
            var standsStill = m_Output.Time == m_LastOutputTime && !AudioListener.pause;
            m_Stalled = standsStill ? m_Stalled + Math.Min(m_Clock.Now - m_LastWallTime, k_LongestStep) : 0;
            (m_LastOutputTime, m_LastWallTime) = (m_Output.Time, m_Clock.Now);
            return m_Stalled;
        }

        void ExplainSpeed()
        {
            if (m_ExplainedSpeed || (!Training.IsOn && Time.timeScale <= 1))
                return;
            m_ExplainedSpeed = true;
            if (Training.IsOn)
            {
                Debug.Log(
                    "The Audio Sensor holds training to real time, because Unity mixes on the wall clock. To go " +
                    "faster, set its Source to Simulated, or train a build with --num-envs.", m_Sensors[0]);
            }
            else
            {
                Debug.LogWarning(
                    "Time.timeScale is above 1, but Unity mixes on the wall clock, so the Audio Sensor lags behind " +
                    "the game. Return to time scale 1, or set its Source to Simulated.", m_Sensors[0]);
            }
        }
    }
}
