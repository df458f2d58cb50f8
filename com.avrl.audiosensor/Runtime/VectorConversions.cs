namespace Avrl.Audio
{
    /// <summary>The core has no UnityEngine, so it uses the vectors of System.Numerics.</summary>
    static class VectorConversions
    {
        public static System.Numerics.Vector3 ToNumerics(this UnityEngine.Vector3 v) => new(v.x, v.y, v.z);

        public static UnityEngine.Vector3 ToUnity(this System.Numerics.Vector3 v) => new(v.X, v.Y, v.Z);
    }
}
