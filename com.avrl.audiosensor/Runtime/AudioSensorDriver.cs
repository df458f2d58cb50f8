using System.Collections.Generic;
using Avrl.Audio.Core;
using Unity.MLAgents;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Feeds every enabled audio sensor as the game's time passes. It runs after the game's scripts.</summary>
    [AddComponentMenu(""), DefaultExecutionOrder(30000)]
    sealed class AudioSensorDriver : MonoBehaviour
    {
        static AudioSensorDriver s_Instance;

        readonly List<AudioSensorComponent> m_Fed = new List<AudioSensorComponent>();
        GameClock m_Clock;
        Academy m_Academy;
        ListenerFeed m_Listener;
        SimulatedFeed m_Simulated;
        bool m_SoundsAreChecked;

        /// <summary>Sensors to feed from the next step, or call of <see cref="SimulatedAudio"/>.</summary>
        internal static List<AudioSensorComponent> Announced { get; } = new List<AudioSensorComponent>();

        /// <summary>Null while no sensor is Simulated.</summary>
        public static SimulatedFeed Simulated
        {
            get
            {
                AdmitAnnounced();
                return s_Instance != null && s_Instance.m_Simulated?.IsUsed == true ? s_Instance.m_Simulated : null;
            }
        }

        /// <summary>False when neither a person nor a sensor listens to what the engine plays.</summary>
        public static bool EngineIsHeard =>
            Simulated == null || s_Instance.m_Listener?.IsUsed == true || !Training.IsOn;

        /// <summary>Safe at any time, also in Edit mode and for a sensor that is fed already.</summary>
        public static void Announce(AudioSensorComponent sensor)
        {
            if (!Announced.Contains(sensor))
                Announced.Add(sensor);
        }

        public static void Add(AudioSensorComponent sensor)
        {
            Announce(sensor);
            Running();
            AdmitAnnounced();
        }

        public static void Remove(AudioSensorComponent sensor)
        {
            Announced.Remove(sensor);
            if (s_Instance == null || !s_Instance.m_Fed.Remove(sensor))
                return;
            s_Instance.m_Listener?.Remove(sensor);
            s_Instance.m_Simulated?.Remove(sensor);
            sensor.Hearing?.Clear();
        }

        /// <summary>Null unless a Simulated sensor is being fed.</summary>
        public static Ear EarOf(AudioSensorComponent sensor) =>
            s_Instance != null ? s_Instance.m_Simulated?.EarOf(sensor) : null;

        static AudioSensorDriver Running()
        {
            if (s_Instance == null)
            {
                var host = new GameObject(nameof(AudioSensorDriver)) { hideFlags = HideFlags.HideInHierarchy };
                DontDestroyOnLoad(host);
                s_Instance = host.AddComponent<AudioSensorDriver>();
            }
            s_Instance.Subscribe(Academy.Instance);
            return s_Instance;
        }

        static void AdmitAnnounced()
        {
            for (var i = 0; i < Announced.Count; i++)
            {
                var sensor = Announced[i];
                // A script may still choose the source until the agent asks for the sensor, which announces it again.
                if (sensor != null && sensor.Hearing != null && Application.IsPlaying(sensor) && sensor.enabled &&
                    sensor.gameObject.activeInHierarchy)
                    Running().Admit(sensor);
            }
            Announced.Clear();
        }

        void Admit(AudioSensorComponent sensor)
        {
            if (m_Fed.Contains(sensor))
                return;
            // The first sensor of its kind may come with a new scene.
            m_SoundsAreChecked &= m_Fed.Exists(other => other.Source == sensor.Source);
            m_Fed.Add(sensor);
            if (sensor.Source == AudioSensorSource.Listener)
                (m_Listener ??= new ListenerFeed(transform)).Add(sensor);
            else
                (m_Simulated ??= new SimulatedFeed(transform, EngineTime)).Add(sensor);
        }

        double EngineTime() => m_Listener?.Mix.EngineTime ?? Time.realtimeSinceStartupAsDouble;

        // An Academy drops its subscribers when it is disposed.
        void Subscribe(Academy academy)
        {
            if (academy == m_Academy)
                return;
            (m_Academy, m_Clock) = (academy, new GameClock());
            academy.AgentPreStep += BeforeStep;
            academy.OnEnvironmentReset += BeginEpisodes;
        }

        void BeforeStep(int stepCount) => Advance(m_Clock.BeforeStep(Time.timeAsDouble, Time.fixedDeltaTime));

        void FixedUpdate() => Advance(m_Clock.AfterTick(Time.timeAsDouble));

        void LateUpdate() => m_Listener?.EndFrame();

        // Otherwise the Editor would stay silent after Play mode.
        void OnDisable() => m_Listener?.Mix.Release();

        void OnDestroy()
        {
            if (m_Academy == null)
                return;
            m_Academy.AgentPreStep -= BeforeStep;
            m_Academy.OnEnvironmentReset -= BeginEpisodes;
        }

        void Advance(double seconds)
        {
            AdmitAnnounced();
            if (seconds <= 0 || m_Fed.Count == 0)
                return;
            if (!m_SoundsAreChecked)
            {
                m_SoundsAreChecked = true;
                SoundCheck.Report(m_Fed);
            }
            m_Simulated?.Advance(seconds);
            m_Listener?.Advance(seconds, m_Clock.StepsShareTime);
        }

        // A reset from Python begins new episodes without calling ISensor.Reset.
        void BeginEpisodes()
        {
            AdmitAnnounced();
            foreach (var sensor in m_Fed)
                sensor.Hearing.BeginEpisode();
        }
    }
}
