using System;
using System.Collections.Generic;
using System.Numerics;

namespace Avrl.Audio.Core
{
    /// <summary>One agent's place in a <see cref="SoundWorld"/>, and the mix that reaches it there.</summary>
    public sealed class Ear
    {
        /// <summary>Walls beyond this many change nothing more.</summary>
        public const int MaxWalls = 8;

        public const float DefaultWallGain = 0.5f;
        public const float DefaultWallCutoff = 1000;

        /// <summary>The training area it is in, or null.</summary>
        public object Area;

        public Vector3 Position;

        /// <summary>A unit vector.</summary>
        public Vector3 Right = Vector3.UnitX;

        /// <summary>Counts the walls up to a sound's position and source, if it has one. Null: no occlusion.</summary>
        public Func<Vector3, SoundSource, int> CountWalls;

        public float WallGain = DefaultWallGain;

        /// <summary>Hz.</summary>
        public float WallCutoff = DefaultWallCutoff;

        public readonly SoundFilter Filter = new SoundFilter();

        /// <summary>If set, it gets each sound that was heard in the last step.</summary>
        public List<(Vector3 position, float gain, int walls)> Arrivals;

        float[] m_Left = Array.Empty<float>();
        float[] m_Right = Array.Empty<float>();

        internal Ear NextInArea;

        public Hearing Hearing { get; }

        internal int Rate { get; }

        internal int Frames { get; private set; }

        /// <summary>Seconds from the start of the step to its first frame.</summary>
        internal double Delay { get; private set; }

        /// <summary>Consecutive for blocks that continue each other.</summary>
        internal long Block { get; private set; }

        /// <summary>One-shots numbered below this belong to an earlier episode.</summary>
        internal long FirstOneShot { get; private set; }

        public Ear(Hearing hearing) => (Hearing, Rate) = (hearing, hearing.Format.Rate ?? Mixer.DefaultRate);

        internal void BeginEpisode(long firstOneShot) => (FirstOneShot, Block) = (firstOneShot, Block + 1);

        /// <summary>Takes the frames that fall in this span of microseconds; their number may vary.</summary>
        internal void BeginBlock(long start, long length)
        {
            var first = FramesBefore(start);
            Frames = (int)(FramesBefore(start + length) - first);
            Delay = (double)(first * SoundWorld.Second - start * Rate) / (SoundWorld.Second * Rate);
            Block++;
            Arrivals?.Clear();
            if (m_Left.Length < Frames)
                (m_Left, m_Right) = (new float[Frames + 1], new float[Frames + 1]);
            m_Left.AsSpan().Clear();
            m_Right.AsSpan().Clear();
        }

        internal void Add(ReadOnlySpan<float> voice, float leftGain, float rightGain) =>
            SampleLoops.Add(voice, leftGain, rightGain, m_Left, m_Right);

        internal void EndBlock() => Hearing.Hear(m_Left.AsSpan(0, Frames), m_Right.AsSpan(0, Frames));

        long FramesBefore(long time) => (time * Rate + SoundWorld.Second - 1) / SoundWorld.Second;
    }
}
