using System;
using System.Collections.Generic;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Shows the scene's AudioSources and Simulated sensors to a <see cref="SoundWorld"/>.</summary>
    sealed class SimulatedFeed
    {
        readonly List<AudioSensorComponent> m_Sensors = new List<AudioSensorComponent>();
        readonly List<SceneEar> m_Ears = new List<SceneEar>();
        readonly HashSet<object> m_Areas = new HashSet<object>();
        readonly SceneScan<AudioSource> m_Scan = new SceneScan<AudioSource>();
        readonly Dictionary<AudioSource, TrackedSource> m_Tracked = new Dictionary<AudioSource, TrackedSource>();
        readonly List<SoundSource> m_Active = new List<SoundSource>();
        readonly SetupCheck m_Check = new SetupCheck();

        public SoundWorld World { get; }

        public ClipLibrary Clips { get; } = new ClipLibrary();

        public MixerRoutes Routes { get; } = new MixerRoutes();

        public bool IsUsed => m_Sensors.Count > 0;

        /// <summary>The user knows of some sounds that are not heard.</summary>
        public bool HasDismissals => m_Sensors.Exists(sensor => sensor.Dismissed.Count > 0);

        public SimulatedFeed(Transform host, Func<double> engineTime) =>
            World = new SoundWorld(engineTime, EnginePlays(new Probe(host)));

        public void Add(AudioSensorComponent sensor)
        {
            var ear = new SceneEar(sensor);
            m_Sensors.Add(sensor);
            m_Ears.Add(ear);
            World.Add(ear.Ear);
            ear.Follow();
            m_Areas.Add(ear.Ear.Area);
        }

        public void Remove(AudioSensorComponent sensor)
        {
            var index = m_Sensors.IndexOf(sensor);
            if (index < 0)
                return;
            World.Remove(m_Ears[index].Ear);
            m_Sensors.RemoveAt(index);
            m_Ears.RemoveAt(index);
        }

        public Ear EarOf(AudioSensorComponent sensor) => m_Ears.Find(ear => ear.Ear.Hearing == sensor.Hearing)?.Ear;

        public TrackedSource Track(AudioSource source)
        {
            if (!m_Tracked.TryGetValue(source, out var tracked))
                m_Tracked[source] = tracked = new TrackedSource(source, this);
            return tracked;
        }

        /// <summary>The nearest training area at or above an object; null if it is outside them all.</summary>
        public Transform AreaOf(Transform inside)
        {
            for (; inside != null; inside = inside.parent)
            {
                if (m_Areas.Contains(inside))
                    return inside;
            }
            return null;
        }

        public void Advance(double seconds)
        {
            if (!IsUsed)
                return;
            FollowEars();
            var playing = FindActiveSources();
            var voices = AudioSettings.GetConfiguration().numVirtualVoices;
            var fault = m_Check.OfSimulation(m_Sensors, playing, voices);
            m_Check.Report(fault ?? m_Ears.Find(ear => ear.Fault != null)?.Fault, m_Sensors[0]);
            World.Step(m_Active, seconds);
        }

        // An area stays one while its agents are inactive, or its sounds would reach all the others.
        void FollowEars()
        {
            m_Areas.RemoveWhere(area => (Transform)area == null);
            foreach (var ear in m_Ears)
                m_Areas.Remove(ear.Ear.Area);
            foreach (var ear in m_Ears)
            {
                ear.Follow();
                m_Areas.Add(ear.Ear.Area);
            }
        }

        /// <summary>Returns how many of them the engine is playing.</summary>
        int FindActiveSources()
        {
            var playing = 0;
            m_Active.Clear();
            var found = m_Scan.Find();
            foreach (var source in found)
            {
                var tracked = Track(source);
                if (!source.enabled || tracked.IsOurProbe)
                    continue;
                m_Active.Add(tracked);
                playing += source.isPlaying ? 1 : 0;
            }
            if (m_Tracked.Count > found.Count)
                DestroyedKeys<AudioSource>.RemoveFrom(m_Tracked);
            return playing;
        }

        /// <summary>Whether AudioSource.isPlaying means anything here, where there may be no sound device.</summary>
        static bool EnginePlays(Probe probe)
        {
            probe.Load(new float[1024], Mixer.DefaultRate, true);
            probe.Play();
            var plays = probe.ReadPlayer().IsPlaying;
            probe.Stop();
            return plays;
        }
    }
}
