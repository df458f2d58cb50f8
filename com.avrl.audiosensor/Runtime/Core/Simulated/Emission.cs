using System;
using System.Numerics;

namespace Avrl.Audio.Core
{
    /// <summary>Numbered like UnityEngine.AudioRolloffMode.</summary>
    public enum Rolloff
    {
        Logarithmic = 0,
        Linear = 1,
        Custom = 2,
    }

    /// <summary>Where a sound comes from and how it carries.</summary>
    public struct Emission
    {
        /// <summary>The training area that hears it; null for every area.</summary>
        public object Area;

        public int Layer;

        /// <summary>The mixer groups that it plays through, or null.</summary>
        public object[] Groups;

        public Vector3 Position;
        public float Volume;

        /// <summary>0 ignores position, 1 is fully 3D.</summary>
        public float SpatialBlend;

        /// <summary>The pan of the 2D part, from -1 (left) to 1.</summary>
        public float StereoPan;

        public Rolloff Rolloff;
        public float MinDistance;
        public float MaxDistance;

        /// <summary>For a Custom rolloff, the gain at distance / MaxDistance.</summary>
        public Func<float, float> Curve;

        /// <summary>A 3D sound with an AudioSource's default rolloff.</summary>
        public static Emission At(Vector3 position, object area = null, float volume = 1) => new Emission
        {
            Area = area, Position = position, Volume = volume, SpatialBlend = 1, MinDistance = 1, MaxDistance = 500,
        };

        public readonly float GainAt(float distance) =>
            Volume * (1 - SpatialBlend + SpatialBlend * RolloffAt(distance));

        /// <summary>Constant-power pan. The sine of the bearing is 1 for a sound straight to the right.</summary>
        public readonly (float left, float right) Pan(float sineOfBearing)
        {
            var angle = (StereoPan + (sineOfBearing - StereoPan) * SpatialBlend + 1) * (MathF.PI / 4);
            return (MathF.Cos(angle), MathF.Sin(angle));
        }

        readonly float RolloffAt(float distance)
        {
            if (Rolloff == Rolloff.Custom)
                return Math.Clamp(Curve(distance < MaxDistance ? distance / MaxDistance : 1), 0, 1);
            if (distance <= MinDistance)
                return 1;
            if (Rolloff == Rolloff.Logarithmic)
                return MinDistance / distance;
            return distance < MaxDistance ? (MaxDistance - distance) / (MaxDistance - MinDistance) : 0;
        }
    }
}
