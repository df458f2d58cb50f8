namespace Avrl.Audio.Core
{
    /// <summary>A way of making sound that a sensor cannot follow, and what to use in its place.</summary>
    public sealed class UnheardSound
    {
        const string k_UseSimulated = "Play it through an AudioSource's clip, or set Source to Listener";

        public static readonly UnheardSound OneShot =
            new("AudioSource.PlayOneShot is not heard", "Call SimulatedAudio.PlayOneShot(source, clip)");

        public static readonly UnheardSound ClipAtPoint = new(
            "AudioSource.PlayClipAtPoint is heard in every area",
            "Call SimulatedAudio.PlayClipAtPoint(clip, position, transform)");

        public static readonly UnheardSound LateStart = new(
            "a delayed or scheduled start is heard at once",
            "Wait in your script, then call SimulatedAudio.Play(source)");

        public static readonly UnheardSound ScheduledEnd = new(
            "a scheduled end follows the wall clock", "Wait in your script, then call SimulatedAudio.Stop(source)");

        public static readonly UnheardSound Filter =
            new("sound that a script makes or changes is not heard", k_UseSimulated);

        public static readonly UnheardSound Timeline = new("a Timeline's audio track is not heard", k_UseSimulated);

        public static readonly UnheardSound Video = new("a Video Player's sound is not heard", k_UseSimulated);

        public static readonly UnheardSound DirectVideo = new(
            "a Video Player's sound bypasses Unity's mix",
            "Set its Audio Output Mode to Audio Source, and the sensor's Source to Listener");

        public static readonly UnheardSound Middleware = new(
            "it mixes outside Unity, where neither source hears it",
            "Play the sounds that the agent needs through AudioSources too");

        public static readonly UnheardSound Play = new(
            "AudioSource.Play is missed if it repeats within 20 ms of real time, which is 0.4 s at time scale 20",
            "Call SimulatedAudio.Play(source)", isAlwaysMissed: false);

        public static readonly UnheardSound Stop = new(
            "AudioSource.Stop is missed near the end of a clip", "Call SimulatedAudio.Stop(source)",
            isAlwaysMissed: false);

        public string What { get; }

        public string Cure { get; }

        /// <summary>False if it is followed in most cases.</summary>
        public bool IsAlwaysMissed { get; }

        public bool ListenerMissesIt => this == DirectVideo || this == Middleware;

        /// <summary>Null for a method that is followed.</summary>
        public static UnheardSound OfAudioSourceMethod(string name) => name switch
        {
            "PlayOneShot" => OneShot,
            "PlayClipAtPoint" => ClipAtPoint,
            "PlayDelayed" or "PlayScheduled" or "SetScheduledStartTime" => LateStart,
            "SetScheduledEndTime" => ScheduledEnd,
            "Play" => Play,
            "Stop" => Stop,
            _ => null,
        };

        UnheardSound(string what, string cure, bool isAlwaysMissed = true) =>
            (What, Cure, IsAlwaysMissed) = (what, cure, isAlwaysMissed);
    }
}
