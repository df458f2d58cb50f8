using System.Numerics;

namespace Avrl.Audio.Core
{
    /// <summary>A source of our own, which plays known sounds to find out what the engine does.</summary>
    public interface IProbe
    {
        /// <summary>Stops, and takes a new mono clip.</summary>
        void Load(float[] samples, int rate, bool loop);

        /// <summary>Makes it a 3D sound with the default rolloff, at this offset from the listener.</summary>
        void Place(Vector3 position);

        PlayerState ReadPlayer();

        void Play();

        void PlayOneShot();

        void Pause();

        void Stop();
    }
}
