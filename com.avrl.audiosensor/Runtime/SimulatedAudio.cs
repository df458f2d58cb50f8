using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>
    /// Stand-ins for AudioSource's methods that Simulated sensors hear exactly, from the next step on. People and
    /// Listener sensors hear them as usual, so a game can call them always.
    /// </summary>
    public static class SimulatedAudio
    {
        /// <summary>Like <see cref="AudioSource.Play()"/>: starts the source's clip again.</summary>
        public static void Play(AudioSource source)
        {
            source.Play();
            if (FeedOf(source) is SimulatedFeed feed)
                feed.World.Play(feed.Track(source));
        }

        /// <summary>Like <see cref="AudioSource.Stop()"/>: stops the source's clip and its one-shots.</summary>
        public static void Stop(AudioSource source)
        {
            source.Stop();
            if (FeedOf(source) is SimulatedFeed feed)
                feed.World.Stop(feed.Track(source));
        }

        /// <summary>Like <see cref="AudioSource.PlayOneShot(AudioClip, float)"/>: plays a clip on top.</summary>
        public static void PlayOneShot(AudioSource source, AudioClip clip, float volumeScale = 1)
        {
            if (IsMissing(clip))
                return;
            // At 20 times real time, the engine's copies would pile up and take the voices of other sources.
            var inEngine = AudioSensorDriver.EngineIsHeard;
            if (inEngine)
                source.PlayOneShot(clip, volumeScale);
            if (!(FeedOf(source) is SimulatedFeed feed))
                return;
            feed.World.PlayOneShot(feed.Track(source), feed.Clips.Get(clip), volumeScale);
            if (inEngine)
                feed.World.ExpectInEngine(feed.Track(source), feed.Clips.Get(clip));
        }

        /// <summary>Like <see cref="AudioSource.PlayClipAtPoint(AudioClip, Vector3, float)"/>, for one area.</summary>
        /// <param name="clip">What to play.</param>
        /// <param name="position">Where, in world space.</param>
        /// <param name="inArea">Any object in the training area that should hear it; null for every area.</param>
        /// <param name="volume">From 0 to 1.</param>
        public static void PlayClipAtPoint(AudioClip clip, Vector3 position, Transform inArea, float volume = 1)
        {
            if (IsMissing(clip))
                return;
            var feed = AudioSensorDriver.Simulated;
            var emission = Emission.At(position.ToNumerics(), feed?.AreaOf(inArea), volume);
            feed?.World.PlayOneShot(emission, feed.Clips.Get(clip));
            if (!AudioSensorDriver.EngineIsHeard)
                return;
            // Not AudioSource.PlayClipAtPoint: every area would hear its source as well.
            var source = new GameObject(clip.name).AddComponent<AudioSource>();
            source.transform.position = position;
            (source.playOnAwake, source.spatialBlend) = (false, 1);
            source.PlayOneShot(clip, volume);
            feed?.World.ExpectInEngine(feed.Track(source), feed.Clips.Get(clip));
            Object.Destroy(source.gameObject, clip.length * Mathf.Max(Time.timeScale, 1));
        }

        static SimulatedFeed FeedOf(AudioSource source) =>
            source.enabled && source.gameObject.activeInHierarchy ? AudioSensorDriver.Simulated : null;

        static bool IsMissing(AudioClip clip)
        {
            if (clip == null)
                Debug.LogWarning("SimulatedAudio was given no clip to play. Assign one.");
            return clip == null;
        }
    }
}
