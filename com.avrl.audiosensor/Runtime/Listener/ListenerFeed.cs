using System.Collections.Generic;
using Avrl.Audio.Core;
using Unity.MLAgents.Areas;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Shows the engine and the sensors to a <see cref="ListenerMix"/>, and watches the set-up.</summary>
    sealed class ListenerFeed
    {
        // Seconds of play. A check walks the scene.
        const double k_CheckEvery = 0.5;

        readonly List<AudioSensorComponent> m_Sensors = new List<AudioSensorComponent>();
        readonly SetupCheck m_Check = new SetupCheck();
        readonly LastingFault m_Fault = new LastingFault();
        double m_SinceCheck;
        long m_FramesAtCheck;
        bool m_WarnedOfLongReads;

        public ListenerMix Mix { get; }

        public bool IsUsed => m_Sensors.Count > 0;

        public ListenerFeed(Transform host) => Mix = new ListenerMix(
            new ListenerOutput(), new Probe(host), new EngineClock(), message => Debug.Log("Audio Sensor: " + message));

        public void Add(AudioSensorComponent sensor)
        {
            m_Sensors.Add(sensor);
            Mix.Add(sensor.Hearing);
            KeepOneArea(sensor);
        }

        public void Remove(AudioSensorComponent sensor)
        {
            if (m_Sensors.Remove(sensor))
                Mix.Remove(sensor.Hearing);
        }

        public void Advance(double seconds, bool stepsShareFrames)
        {
            if (!IsUsed)
                return;
            Mix.IsTraining = Training.IsOn;
            Mix.Advance(seconds);
            if (AudioListener.pause)
                m_Sensors.ForEach(sensor => sensor.Hearing.Clear());
            if ((m_SinceCheck += seconds) >= k_CheckEvery)
                Check(stepsShareFrames);
        }

        public void EndFrame()
        {
            (Mix.IsTraining, Mix.IsPaused) = (Training.IsOn, AudioListener.pause || Time.timeScale == 0);
            Mix.MayGoOffline = !m_Sensors.Exists(sensor => sensor.TrainInRealTime);
            Mix.EndFrame();
        }

        // A config's num_areas would give several agents the one listener. The sensor is enabled before a replicator.
        static void KeepOneArea(AudioSensorComponent sensor)
        {
            foreach (var replicator in SceneScan<TrainingAreaReplicator>.EvenInactive())
            {
                var area = replicator.baseArea;
                if (!replicator.enabled || area == null || !sensor.transform.IsChildOf(area.transform))
                    continue;
                replicator.enabled = false;
                Debug.Log("Audio Sensor: the training area is not replicated, because Unity has one Audio Listener. " +
                    "For more agents, set Source to Simulated, or train with --num-envs.", replicator);
            }
        }

        void Check(bool stepsShareFrames)
        {
            var setup = m_Check.OfListeners(m_Sensors);
            (setup.StepsShareFrames, setup.MixStandsStill) = (stepsShareFrames, Mix.FramesMixed == m_FramesAtCheck);
            setup.OutrunsRealTime = !Training.IsOn && Time.timeScale > 1;
            m_Fault.Observe(setup.Fault(), m_SinceCheck);
            m_Check.Report(m_Fault.Fault, m_Sensors[0]);
            (m_SinceCheck, m_FramesAtCheck) = (0, Mix.FramesMixed);
            if (!Mix.LongReadFailed || m_WarnedOfLongReads)
                return;
            m_WarnedOfLongReads = true;
            Debug.LogWarning("Audio Sensor: this player gives only 1,024 samples at a time, so the start of a slower " +
                "frame is not heard. Raise the frame rate, or set Source to Simulated.", m_Sensors[0]);
        }
    }
}
