namespace Avrl.Audio.Core
{
    /// <summary>Something in the game that plays clips. In Unity, an AudioSource.</summary>
    public abstract class SoundSource
    {
        internal readonly Playback Playback = new Playback();

        /// <summary>The last step at which it was known to be active.</summary>
        internal long LastStep = -1;

        internal bool WasReported;

        public abstract bool PlaysOnAwake { get; }

        public abstract PlayerState ReadPlayer();

        public abstract Emission ReadEmission();

        /// <summary>Called once if the engine plays something through it that an ear should hear, but cannot.</summary>
        public abstract void ReportHiddenSound();
    }
}
