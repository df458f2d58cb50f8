using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;

/// <summary>The C# half of test_mixer_parity.py.</summary>
static class MixerCommands
{
    public sealed class Source
    {
        public float[] Clip { get; set; }
        public int Rate { get; set; }
        public float Pitch { get; set; }
        public float Volume { get; set; }
        public float MinDistance { get; set; }
        public bool Loop { get; set; }

        /// <summary>One for each decision.</summary>
        public float[][] Positions { get; set; }

        /// <summary>How many are in the way, at each decision.</summary>
        public int[] Walls { get; set; }
    }

    public sealed class Vector
    {
        public AudioFormat Format { get; set; }
        public Source[] Sources { get; set; }

        /// <summary>The way to the listener's right, at each decision.</summary>
        public float[][] Rights { get; set; }
    }

    [Command]
    public static object Mix(Vector[] vectors) =>
        vectors.Select(vector => new { vector.Format.Name, Observations = Observe(vector).ToArray() });

    /// <summary>Each observation is one decision. Doubles go through JSON with every bit of a float.</summary>
    [Command]
    public static object Mark(float[][] observations) => observations.Select(observation =>
    {
        EpisodeMark.Put(observation, observation.Length);
        return observation.Select(value => (double)value);
    });

    static IEnumerable<float[]> Observe(Vector vector)
    {
        var game = new Game();
        var ear = game.AddEar(vector.Format);
        var sources = vector.Sources.Select(given =>
        {
            var source = game.AddSource(new Clip(given.Clip, given.Rate));
            (source.Pitch, source.Loop) = (given.Pitch, given.Loop);
            (source.Emission.Volume, source.Emission.MinDistance) = (given.Volume, given.MinDistance);
            source.Play();
            game.World.Play(source);
            return source;
        }).ToArray();
        for (var decision = 0; decision < vector.Rights.Length; decision++)
        {
            ear.Right = new Vector3(vector.Rights[decision]);
            ear.CountWalls = (_, source) => vector.Sources[System.Array.IndexOf(sources, source)].Walls[decision];
            foreach (var (source, given) in sources.Zip(vector.Sources))
                source.Emission.Position = new Vector3(given.Positions[decision]);
            game.Decide(ear);
            yield return ear.Hearing.ForPolicy.ToArray();
        }
    }
}
