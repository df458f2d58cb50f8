using System;

namespace Avrl.FourRooms.Rules
{
    /// <summary>The fixed values of the scenario, equal to those of Rooms in Python. Lengths are in metres.</summary>
    public static class Scenario
    {
        public const int DecisionsPerSecond = 10;
        public const double Stride = 0.5;
        public const double Turn = 20 * Math.PI / 180;
        public const double Radius = 0.3;

        public const float EyeHeight = 0.5f;
        public const float WallHeight = 2;
        public const float TargetSize = 1;
        public const float FullVolumeWithin = 1;
        public const int ToneRate = 48000;

        // 0xRRGGBB
        public const int SkyColour = 0x87B4E6;
        public const int FloorColour = 0x464646;
        public const int WallColour = 0xBEAA96;
        public const int TargetColour = 0x00C800;

        const int k_ToneFrequency = 440;

        /// <summary>One second of a full-scale sine, which loops without a click.</summary>
        public static float[] Tone()
        {
            var samples = new float[ToneRate];
            for (var i = 0; i < samples.Length; i++)
                samples[i] = (float)Math.Sin(2 * Math.PI * k_ToneFrequency * i / ToneRate);
            return samples;
        }
    }
}
