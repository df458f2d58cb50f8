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

        public override bool PlaysOnAwake => Source.playOnAwake;

        public TrackedSource(AudioSource source, SimulatedFeed feed) => (Source, m_Feed) = (source, feed);

        public override PlayerState ReadPlayer()
        {
            var clip = m_Feed.Clips.Get(Source.clip);
            return new PlayerState
            {
                Clip = clip,
                IsPlaying = Source.isPlaying,
                // Unity warns if the playhead is read from a source that has no clip.
                Playhead = clip == null ? 0 : Source.timeSamples,
                Loop = Source.loop,
                Pitch = Source.pitch,
            };
        }

        public override Emission ReadEmission()
        {
            var rolloff = (Rolloff)Source.rolloffMode;
            // Each GetCustomCurve allocates a copy.
            if (rolloff == Rolloff.Custom)
                m_Curve ??= Source.GetCustomCurve(AudioSourceCurveType.CustomRolloff).Evaluate;
            return new Emission
            {
                Area = m_Feed.AreaOf(Source.transform),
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

        public override void WarnOfHiddenSound() => Debug.LogWarning(
            $"Audio Sensor: '{Source.name}' plays something that the Simulated source cannot follow: PlayOneShot, a " +
            "delayed start or an Audio Random Container. Use SimulatedAudio.PlayOneShot or SimulatedAudio.Play.",
            Source);
    }
}
