namespace Avrl.Audio.Core
{
    /// <summary>What the engine says of a source's playback, which runs on the wall clock.</summary>
    public struct PlayerState
    {
        public Clip Clip;
        public bool IsPlaying;

        /// <summary>The engine's playhead, in clip samples.</summary>
        public int Playhead;

        public bool Loop;
        public float Pitch;
    }
}
