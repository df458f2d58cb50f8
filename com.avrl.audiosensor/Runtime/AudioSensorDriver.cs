using System.Collections.Generic;
using Unity.MLAgents;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Feeds every enabled audio sensor at the start of each Academy step.</summary>
    static class AudioSensorDriver
    {
        // A script may add the component and then choose its source, so a sensor waits until its agent asks for it.
        static readonly List<AudioSensorComponent> s_Waiting = new List<AudioSensorComponent>();
        static readonly List<AudioSensorComponent> s_Fed = new List<AudioSensorComponent>();
        static Academy s_Academy;
        static ListenerFeed s_Listener;
        static SimulatedFeed s_Simulated;

        /// <summary>Null while no sensor is Simulated.</summary>
        public static SimulatedFeed Simulated
        {
            get
            {
                AdmitWaiting();
                return s_Simulated?.IsUsed == true ? s_Simulated : null;
            }
        }

        /// <summary>False when neither a person nor a sensor listens to what the engine plays.</summary>
        public static bool EngineIsHeard => Simulated == null || s_Listener?.IsUsed == true || !Training.IsOn;

        public static void Add(AudioSensorComponent sensor)
        {
            s_Waiting.Add(sensor);
            Subscribe(Academy.Instance);
        }

        public static void Remove(AudioSensorComponent sensor)
        {
            s_Waiting.Remove(sensor);
            if (!s_Fed.Remove(sensor))
                return;
            s_Listener?.Remove(sensor);
            s_Simulated?.Remove(sensor);
            sensor.Hearing?.Clear();
        }

        public static void EndFrame(AudioSensorComponent sensor) => s_Listener?.EndFrame(sensor);

        // Statics outlive Play mode when domain reloading is off.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Forget()
        {
            s_Waiting.Clear();
            s_Fed.Clear();
            (s_Academy, s_Listener, s_Simulated) = (null, null, null);
        }

        // An Academy drops its subscribers when it is disposed.
        static void Subscribe(Academy academy)
        {
            if (academy == s_Academy)
                return;
            s_Academy = academy;
            academy.AgentPreStep += Step;
            academy.OnEnvironmentReset += ClearAll;
        }

        static void Step(int stepCount)
        {
            Simulated?.Step();
            s_Listener?.Step();
        }

        // A reset from Python begins new episodes without calling ISensor.Reset.
        static void ClearAll()
        {
            foreach (var sensor in s_Fed)
                sensor.Hearing.BeginEpisode();
        }

        static void AdmitWaiting()
        {
            for (var i = s_Waiting.Count - 1; i >= 0; i--)
            {
                var sensor = s_Waiting[i];
                if (sensor.Hearing == null)
                    continue;
                s_Waiting.RemoveAt(i);
                s_Fed.Add(sensor);
                if (sensor.Source == AudioSensorSource.Listener)
                    (s_Listener ??= new ListenerFeed()).Add(sensor);
                else
                    (s_Simulated ??= new SimulatedFeed()).Add(sensor);
            }
        }
    }
}
