using System;
using System.Collections.Generic;
using Avrl.Audio.Core;
using Unity.MLAgents;
using Unity.MLAgents.Sensors;
using UnityEngine;
using UnityEngine.Audio;

namespace Avrl.Audio
{
    /// <summary>Gives an agent ears at this object's position, with the right ear along its x axis.</summary>
    [AddComponentMenu("ML Agents/Audio Sensor", 50), Manual]
    // After an Agent, and before a Training Area Replicator, which a Listener sensor must stop.
    [DefaultExecutionOrder(-20)]
    public sealed class AudioSensorComponent : SensorComponent
    {
        [SerializeField]
        [Tooltip("Listener: the game's final mix, for one agent. Simulated: each agent hears the AudioSources of " +
            "its own training area, at any time scale.")]
        AudioSensorSource m_Source = AudioSensorSource.Listener;

        [SerializeField, Min(1), Delayed, Tooltip("Floats of one decision, both ears together.")]
        int m_Samples = 100;

        [SerializeField, Tooltip("Stereo tells left from right. Mono is the mean of the ears.")]
        AudioSensorChannels m_Channels = AudioSensorChannels.Stereo;

        [SerializeField]
        [Tooltip("Span: the peak of each slice of the time since the last decision, so no sound is missed. Latest: " +
            "the newest consecutive samples, which keep pitch.")]
        AudioSensorWindow m_Window = AudioSensorWindow.Span;

        [SerializeField, Min(1), Delayed, Tooltip("Hz of the Latest window.")]
        int m_SampleRate = Mixer.DefaultRate;

        [SerializeField, Min(1), Delayed, Tooltip("Decisions in one observation, oldest first.")]
        int m_History = 1;

        [SerializeField, Delayed]
        [Tooltip("Put before the sensor's name, to tell two audio sensors of one agent apart.")]
        string m_NamePrefix = "";

        [SerializeField, Range(0, 1), Tooltip("The chance that a decision gets its audio. Otherwise it gets silence.")]
        float m_AudioProbability = 1;

        [SerializeField]
        [Tooltip("The object that holds this agent's training area. Empty: the agent's top-most parent.")]
        Transform m_Area;

        [SerializeField, Tooltip("2D and 3D colliders on these layers muffle the sounds behind them.")]
        LayerMask m_WallLayers;

        [SerializeField, Range(0, 1), Tooltip("Each wall multiplies the amplitude by this.")]
        float m_WallGain = Ear.DefaultWallGain;

        [SerializeField, Min(1), Tooltip("Hz. Each wall is a one-pole low-pass filter with this cutoff.")]
        float m_WallCutoff = Ear.DefaultWallCutoff;

        [SerializeField, Tooltip("Sources on these layers are not heard.")]
        LayerMask m_IgnoredLayers;

        [SerializeField, Tooltip("Sources that play into these mixer groups, or those below them, are not heard.")]
        List<AudioMixerGroup> m_IgnoredGroups = new List<AudioMixerGroup>();

        [SerializeField, Tooltip("The mixer groups whose exposed volumes the agent's hearing follows.")]
        List<MixerVolume> m_MixerVolumes = new List<MixerVolume>();

        [SerializeField, Tooltip("Methods, classes, namespaces and objects whose sounds the agent need not hear.")]
        List<string> m_Dismissed = new List<string>();

        [SerializeField, Tooltip("Keeps training at the speed of play, with sound from the speakers.")]
        bool m_TrainInRealTime;

        [SerializeField, Tooltip("The agent is meant to hear from an Audio Listener that is not on it.")]
        bool m_AllowListenerElsewhere;

        [SerializeField, Tooltip("The scene is meant to have several enabled Audio Listeners.")]
        bool m_AllowSeveralListeners;

        [SerializeField, Tooltip("The game's sound is meant to be muted or paused for long.")]
        bool m_AllowSilence;

        /// <summary>Where the sound comes from. Set it before the agent is first enabled.</summary>
        public AudioSensorSource Source { get => m_Source; set => Reshape(ref m_Source, value); }

        /// <summary>Floats of one decision, both ears together. Set it before the agent is first enabled.</summary>
        public int Samples { get => m_Samples; set => Reshape(ref m_Samples, value); }

        /// <summary>Mono or stereo. Set it before the agent is first enabled.</summary>
        public AudioSensorChannels Channels { get => m_Channels; set => Reshape(ref m_Channels, value); }

        /// <summary>Span or Latest. Set it before the agent is first enabled.</summary>
        public AudioSensorWindow Window { get => m_Window; set => Reshape(ref m_Window, value); }

        /// <summary>Hz of the Latest window. Set it before the agent is first enabled.</summary>
        public int SampleRate { get => m_SampleRate; set => Reshape(ref m_SampleRate, value); }

        /// <summary>Decisions in one observation. Set it before the agent is first enabled.</summary>
        public int History { get => m_History; set => Reshape(ref m_History, value); }

        /// <summary>Put before the sensor's name. Set it before the agent is first enabled.</summary>
        public string NamePrefix { get => m_NamePrefix; set => Reshape(ref m_NamePrefix, value); }

        /// <summary>The chance that a decision gets its audio, from 0 to 1.</summary>
        public float AudioProbability { get => m_AudioProbability; set => m_AudioProbability = Within(value, 0, 1); }

        /// <summary>The training area, for the Simulated source. Null: the agent's top-most parent.</summary>
        public Transform Area { get => m_Area; set => m_Area = value; }

        /// <summary>The layers whose colliders occlude, for the Simulated source.</summary>
        public LayerMask WallLayers { get => m_WallLayers; set => m_WallLayers = value; }

        /// <summary>What each wall multiplies the amplitude by, from 0 to 1.</summary>
        public float WallGain { get => m_WallGain; set => m_WallGain = Within(value, 0, 1); }

        /// <summary>Hz of each wall's low-pass filter.</summary>
        public float WallCutoff { get => m_WallCutoff; set => m_WallCutoff = Within(value, 1, AudioFormat.MaxRate); }

        /// <summary>The layers whose sources the Simulated source leaves out.</summary>
        public LayerMask IgnoredLayers { get => m_IgnoredLayers; set => m_IgnoredLayers = value; }

        /// <summary>The mixer groups that the Simulated source leaves out, with those below them.</summary>
        public List<AudioMixerGroup> IgnoredGroups => m_IgnoredGroups;

        /// <summary>The exposed mixer volumes that the Simulated source follows.</summary>
        public List<MixerVolume> MixerVolumes => m_MixerVolumes;

        /// <summary>Methods, classes, namespaces and objects whose sounds the agent need not hear.</summary>
        public List<string> Dismissed => m_Dismissed;

        /// <summary>Keeps the Listener source's training at the speed of play, with sound from the speakers.</summary>
        public bool TrainInRealTime { get => m_TrainInRealTime; set => m_TrainInRealTime = value; }

        /// <summary>The agent is meant to hear from an Audio Listener that is not on it.</summary>
        public bool AllowListenerElsewhere { get => m_AllowListenerElsewhere; set => m_AllowListenerElsewhere = value; }

        /// <summary>The scene is meant to have several enabled Audio Listeners.</summary>
        public bool AllowSeveralListeners { get => m_AllowSeveralListeners; set => m_AllowSeveralListeners = value; }

        /// <summary>The game's sound is meant to be muted or paused for long.</summary>
        public bool AllowSilence { get => m_AllowSilence; set => m_AllowSilence = value; }

        /// <summary>The name that the trainer sees. It carries the layout.</summary>
        public string SensorName => m_NamePrefix + Format.Name;

        /// <summary>What the agent observed at its last decision; empty before it is initialized.</summary>
        public ReadOnlySpan<float> Observation => Hearing == null ? default : Hearing.Observation;

        /// <summary>RMS of both ears between the last two decisions; 0.5 for a full-scale sine ahead.</summary>
        public float Level => Hearing?.Level ?? 0;

        /// <summary>RMS of the left ear between the last two decisions.</summary>
        public float LeftLevel => Hearing?.LeftLevel ?? 0;

        /// <summary>RMS of the right ear between the last two decisions.</summary>
        public float RightLevel => Hearing?.RightLevel ?? 0;

        /// <summary>From -1, all on the left, to 1, all on the right; 0 in silence.</summary>
        public float Balance => Hearing?.Balance ?? 0;

        /// <summary>Null until ML-Agents first asks for the sensor.</summary>
        internal Hearing Hearing { get; private set; }

        internal AudioFormat Format => Hearing?.Format ?? new AudioFormat(m_Samples, (int)m_Channels, m_History, Rate);

        internal string FormatFault => AudioFormat.Fault(m_Samples, (int)m_Channels, m_History, Rate);

        internal Agent Owner => GetComponentInParent<Agent>(true);

        /// <summary>The area in effect; null for an agent that has no parent.</summary>
        internal Transform EffectiveArea
        {
            get
            {
                if (m_Area != null)
                    return m_Area;
                var owner = Owner;
                return owner != null && owner.transform.parent != null ? transform.root : null;
            }
        }

        int? Rate => m_Window == AudioSensorWindow.Latest ? m_SampleRate : null;

        /// <inheritdoc/>
        public override ISensor[] CreateSensors()
        {
            Hearing ??= new Hearing(Format, IsAudioPresent);
            // An agent that is spawned begins its episode, and may play a sound, before this component is enabled.
            AudioSensorDriver.Announce(this);
            return new ISensor[] { new AudioSensor(Hearing, SensorName) };
        }

        void OnEnable() => AudioSensorDriver.Add(this);

        void OnDisable() => AudioSensorDriver.Remove(this);

        void OnDrawGizmosSelected() => HearingGizmo.Draw(this);

        void OnValidate()
        {
            if (!Application.IsPlaying(this))
                Hearing = null;
        }

        // The default draws no number, so adding the sensor leaves a game's random sequence as it was.
        bool IsAudioPresent() => m_AudioProbability >= 1 || DrawPresence();

        bool DrawPresence() => UnityEngine.Random.value < m_AudioProbability;

        void Reshape<T>(ref T setting, T value)
        {
            if (Hearing != null && Application.IsPlaying(this))
            {
                throw new InvalidOperationException(
                    "An Audio Sensor's source and layout are fixed once its agent is enabled. Set them while the " +
                    "agent's GameObject is still inactive.");
            }
            setting = value;
            Hearing = null;
        }

        static float Within(float value, float least, float most) =>
            value >= least && value <= most
                ? value
                : throw new ArgumentOutOfRangeException(nameof(value), value, $"Use a value from {least} to {most}.");
    }
}
