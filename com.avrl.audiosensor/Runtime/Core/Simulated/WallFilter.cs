using System;

namespace Avrl.Audio.Core
{
    /// <summary>What walls do to one voice on its way to one ear: a gain and a one-pole low-pass for each.</summary>
    sealed class WallFilter
    {
        readonly float[] m_Outputs = new float[Ear.MaxWalls];
        int m_Walls;
        long m_NextBlock;

        public void Clear() => m_Walls = 0;

        /// <summary>Filters in place. A wall that was not there in the block before starts from silence.</summary>
        public void Apply(Span<float> sound, int walls, Ear ear)
        {
            var continuing = ear.Block == m_NextBlock ? m_Walls : 0;
            var pole = MathF.Exp(-2 * MathF.PI * ear.WallCutoff / ear.Rate);
            var gain = ear.WallGain * (1 - pole);
            for (var wall = 0; wall < walls; wall++)
            {
                var output = SampleLoops.LowPass(sound, pole, gain, wall < continuing ? m_Outputs[wall] : 0);
                // Left to decay through silence, the state would stay denormal, which is slow.
                m_Outputs[wall] = Math.Abs(output) < 1e-20f ? 0 : output;
            }
            (m_Walls, m_NextBlock) = (walls, ear.Block + 1);
        }
    }
}
