using System;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>An AudioSource, as the mixer sees it.</summary>
    sealed class TrackedSource : SoundSource
    {
        readonly SimulatedFeed m_Feed;
        Func<float, float> m_Curve;

        public AudioSource Source { get; }

        public bool IsOurProbe { get; }

        public override bool PlaysOnAwake => Source.playOnAwake;

        public TrackedSource(AudioSource source, SimulatedFeed feed) =>
            (Source, m_Feed, IsOurProbe) = (source, feed, source.name == Probe.Name);

        public override PlayerState ReadPlayer() => m_Feed.Clips.PlayerOf(Source);

        public override Emission ReadEmission()
        {
            var rolloff = (Rolloff)Source.rolloffMode;
            // Each GetCustomCurve allocates a copy.
            if (rolloff == Rolloff.Custom)
                m_Curve ??= Source.GetCustomCurve(AudioSourceCurveType.CustomRolloff).Evaluate;
            return new Emission
            {
                Area = m_Feed.AreaOf(Source.transform),
                Layer = Source.gameObject.layer,
                Groups = m_Feed.Routes.From(Source.outputAudioMixerGroup),
                Position = Source.transform.position.ToNumerics(),
                Volume = Source.mute ? 0 : Source.volume,
                SpatialBlend = Source.spatialBlend,
                StereoPan = Source.panStereo,
                Rolloff = rolloff,
                MinDistance = Source.minDistance,
                MaxDistance = Source.maxDistance,
                Curve = m_Curve,
            };
        }

        // Without a clip there is no doubt. With one, the playhead of a busy or silent engine could also stand still.
        public override void ReportHiddenSound()
        {
            var message = "Audio Sensor: " + SetupFaults.OfHiddenSound(Source.name);
            if (Training.IsOn && Source.clip == null && !m_Feed.HasDismissals)
                Training.Fail(message, Source);
            else
                Debug.LogWarning(message, Source);
        }
    }
}
