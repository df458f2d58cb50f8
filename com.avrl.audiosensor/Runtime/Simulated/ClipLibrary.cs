using System.Collections.Generic;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>One mono copy of each AudioClip, shared by all areas.</summary>
    sealed class ClipLibrary
    {
        readonly Dictionary<AudioClip, Clip> m_Clips = new Dictionary<AudioClip, Clip>();

        public Clip Get(AudioClip audioClip)
        {
            if (audioClip == null)
                return null;
            if (m_Clips.TryGetValue(audioClip, out var clip))
                return clip;
            return audioClip.samples == 0 && audioClip.loadState == AudioDataLoadState.Loading ? null : Add(audioClip);
        }

        public PlayerState PlayerOf(AudioSource source)
        {
            var clip = Get(source.clip);
            return new PlayerState
            {
                Clip = clip,
                IsPlaying = source.isPlaying,
                // Unity warns if the playhead is read from a source that has no clip.
                Playhead = clip == null ? 0 : source.timeSamples,
                Loop = source.loop,
                Pitch = source.pitch,
            };
        }

        Clip Add(AudioClip audioClip)
        {
            DestroyedKeys<AudioClip>.RemoveFrom(m_Clips);
            var hasFailed = false;
            // An empty clip still gets a length, so that playing it leads to the error.
            var (length, rate) = (Mathf.Max(audioClip.samples, 1), Mathf.Max(audioClip.frequency, 1));
            return m_Clips[audioClip] = new Clip(length, rate, () =>
            {
                if (hasFailed || audioClip == null)
                    return null;
                var samples = Read(audioClip, out var fault);
                hasFailed = fault != null;
                if (hasFailed)
                    Training.Fail("Audio Sensor: " + fault, audioClip);
                return samples;
            });
        }

        /// <summary>Returns null with no fault while the clip loads in the background.</summary>
        static float[] Read(AudioClip clip, out string fault)
        {
            var (name, isServer) = (clip.name, Platform.IsDedicatedServer);
            fault = SetupFaults.OfClip(name, clip.loadType == AudioClipLoadType.DecompressOnLoad, true, isServer);
            if (fault != null)
                return null;
            if (clip.loadState == AudioDataLoadState.Unloaded)
                clip.LoadAudioData();
            if (clip.loadState == AudioDataLoadState.Loading)
                return null;
            var interleaved = new float[clip.samples * clip.channels];
            fault = SetupFaults.OfClip(name, true, interleaved.Length > 0 && clip.GetData(interleaved, 0), isServer);
            return fault == null ? Clip.ToMono(interleaved, clip.channels) : null;
        }
    }
}
