using System.Collections.Generic;
using Avrl.Audio.Core;
using Unity.MLAgents.Policies;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Looks in the scene for <see cref="SetupFaults"/>, at run time and for the Inspector.</summary>
    sealed class SetupCheck
    {
        readonly SceneScan<AudioListener> m_Listeners = new SceneScan<AudioListener>();
        readonly SceneScan<AudioSensorComponent> m_Sensors = new SceneScan<AudioSensorComponent>();
        readonly Dictionary<Transform, Transform> m_AgentParentByArea = new Dictionary<Transform, Transform>();
        AudioListener m_Listener;
        string m_Reported;

        /// <summary>Everything that can be known of one sensor without playing. Null if all is well.</summary>
        public string Of(AudioSensorComponent sensor)
        {
            if (sensor.FormatFault != null)
                return sensor.FormatFault;
            var owner = sensor.Owner;
            if (owner == null)
                return "There is no Agent here. Put the sensor on an Agent's GameObject, or on a child of it.";
            var behavior = owner.GetComponent<BehaviorParameters>();
            if (owner.gameObject != sensor.gameObject && behavior != null && !behavior.UseChildSensors)
                return "The agent ignores sensors on its children. Tick Use Child Sensors in its Behavior Parameters.";
            foreach (var other in owner.GetComponentsInChildren<AudioSensorComponent>())
            {
                if (other != sensor && other.FormatFault == null && other.SensorName == sensor.SensorName)
                    return $"This agent has two sensors named {sensor.SensorName}. Give one a Name Prefix.";
            }
            var alike = m_Sensors.Find().FindAll(s => s.enabled && s.Source == sensor.Source);
            // A prefab, or an inactive object, says nothing about the scene it will play in.
            if (!alike.Contains(sensor))
                return null;
            return sensor.Source == AudioSensorSource.Listener ? OfListeners(alike, 0) : OfSimulation(alike, 0, 0);
        }

        public string OfListeners(List<AudioSensorComponent> sensors, double stalledSeconds)
        {
            if (m_Listener == null || !m_Listener.enabled || !m_Listener.gameObject.activeInHierarchy)
                m_Listener = m_Listeners.Find().Find(listener => listener.enabled);
            var (first, isShared) = (sensors[0].Owner, false);
            foreach (var sensor in sensors)
                isShared |= sensor.Owner != first;
            return SetupFaults.OfListener(m_Listener != null, isShared, stalledSeconds);
        }

        public string OfSimulation(List<AudioSensorComponent> sensors, int playingSources, int engineVoices)
        {
            var isAmbiguous = false;
            m_AgentParentByArea.Clear();
            foreach (var sensor in sensors)
            {
                var area = sensor.EffectiveArea;
                if (sensor.Area != null || area == null)
                    continue;
                var parent = sensor.Owner.transform.parent;
                isAmbiguous |= !m_AgentParentByArea.TryAdd(area, parent) && m_AgentParentByArea[area] != parent;
            }
            return SetupFaults.OfSimulation(isAmbiguous, playingSources, engineVoices);
        }

        /// <summary>Reports a fault when it first appears, and returns whether there is one.</summary>
        public bool Report(string fault, Object context)
        {
            if (fault != null && fault != m_Reported)
                Training.Fail("Audio Sensor: " + fault, context);
            m_Reported = fault;
            return fault != null;
        }
    }
}
