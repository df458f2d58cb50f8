using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>An AudioSource of our own, which the game's volume, pause and effects leave alone.</summary>
    sealed class Probe : IProbe
    {
        public const string Name = "Audio Sensor probe";

        readonly AudioSource m_Source;
        readonly ClipLibrary m_Clips = new ClipLibrary();

        /// <param name="parent">It lives as long as this, and is placed from it.</param>
        public Probe(Transform parent)
        {
            m_Source = new GameObject(Name).AddComponent<AudioSource>();
            m_Source.transform.SetParent(parent, false);
            (m_Source.playOnAwake, m_Source.priority, m_Source.dopplerLevel) = (false, 0, 0);
            (m_Source.ignoreListenerVolume, m_Source.ignoreListenerPause) = (true, true);
            (m_Source.bypassListenerEffects, m_Source.bypassReverbZones) = (true, true);
        }

        public void Load(float[] samples, int rate, bool loop)
        {
            m_Source.Stop();
            Object.Destroy(m_Source.clip);
            var clip = AudioClip.Create(Name, samples.Length, 1, rate, false);
            clip.SetData(samples, 0);
            (m_Source.clip, m_Source.loop, m_Source.spatialBlend) = (clip, loop, 0);
        }

        public void Place(System.Numerics.Vector3 position) =>
            (m_Source.transform.localPosition, m_Source.spatialBlend) = (position.ToUnity(), 1);

        public PlayerState ReadPlayer() => m_Clips.PlayerOf(m_Source);

        public void Play() => m_Source.Play();

        public void PlayOneShot() => m_Source.PlayOneShot(m_Source.clip);

        public void Pause() => m_Source.Pause();

        // Play mode may have destroyed the source first.
        public void Stop()
        {
            if (m_Source != null)
                m_Source.Stop();
        }
    }
}
