using System.Collections.Generic;
using Avrl.Audio.Core;
using Unity.MLAgents.Policies;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Looks in the scene for a wrong set-up, at run time and for the Inspector.</summary>
    sealed class SetupCheck
    {
        readonly SceneScan<AudioListener> m_Listeners = new SceneScan<AudioListener>();
        readonly SceneScan<AudioSensorComponent> m_Sensors = new SceneScan<AudioSensorComponent>();
        readonly Dictionary<Transform, Transform> m_AgentParentByArea = new Dictionary<Transform, Transform>();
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
            return sensor.Source == AudioSensorSource.Listener ? OfListeners(alike).Fault() : OfSimulation(alike, 0, 0);
        }

        public ListenerSetup OfListeners(List<AudioSensorComponent> sensors)
        {
            var (first, owner) = (sensors[0], sensors[0].Owner);
            var body = owner != null ? owner.transform : first.transform;
            var listeners = m_Listeners.Find();
            listeners.RemoveAll(listener => !listener.enabled);
            var isElsewhere = listeners.Count > 0 && !listeners.Exists(listener => listener.transform.IsChildOf(body));
            return new ListenerSetup
            {
                IsDedicatedServer = Platform.IsDedicatedServer,
                HasNoListener = listeners.Count == 0,
                AgentsShareIt = sensors.Exists(sensor => sensor.Owner != owner),
                HasSeveralListeners = listeners.Count > 1,
                ListenerElsewhere = isElsewhere ? listeners[0].name : null,
                VolumeIsZero = AudioListener.volume == 0,
                IsPaused = AudioListener.pause,
                EditorIsMuted = Platform.EditorIsMuted,
                AllowsListenerElsewhere = sensors.Exists(sensor => sensor.AllowListenerElsewhere),
                AllowsSeveralListeners = sensors.Exists(sensor => sensor.AllowSeveralListeners),
                AllowsSilence = sensors.Exists(sensor => sensor.AllowSilence),
            };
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

        /// <summary>Reports a fault when it first appears.</summary>
        public void Report(string fault, Object context)
        {
            if (fault != null && fault != m_Reported)
                Training.Fail("Audio Sensor: " + fault, context);
            m_Reported = fault;
        }
    }
}
