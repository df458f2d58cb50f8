using System;
using Avrl.FourRooms.Rules;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Avrl.FourRooms
{
    /// <summary>Builds a layout's floor, walls and target from unlit cubes. Areas share materials and tone.</summary>
    sealed class Scenery : IDisposable
    {
        readonly Layout m_Layout;
        readonly Material m_Floor;
        readonly Material m_Wall;
        readonly Material m_Target;
        readonly AudioClip m_Tone;

        public Scenery(Layout layout, Shader flatShader)
        {
            m_Layout = layout;
            m_Floor = new Material(flatShader) { color = ToColour(Scenario.FloorColour) };
            m_Wall = new Material(flatShader) { color = ToColour(Scenario.WallColour) };
            m_Target = new Material(flatShader) { color = ToColour(Scenario.TargetColour) };
            var tone = Scenario.Tone();
            m_Tone = AudioClip.Create("Tone", tone.Length, 1, Scenario.ToneRate, false);
            m_Tone.SetData(tone, 0);
        }

        public static Color ToColour(int rgb) => new Color32((byte)(rgb >> 16), (byte)(rgb >> 8), (byte)rgb, 255);

        /// <summary>Seen from above with z up, the area looks like the layout's text.</summary>
        public static Vector3 ToLocal(Point point, float height) =>
            new Vector3((float)point.X, height, -(float)point.Y);

        public void BuildRooms(Transform area)
        {
            var middle = new Point(m_Layout.Columns / 2.0, m_Layout.Rows / 2.0);
            Cube("Floor", area, m_Floor, ToLocal(middle, -0.5f), new Vector3(m_Layout.Columns, 1, m_Layout.Rows));
            foreach (var (column, row, width, depth) in m_Layout.WallBoxes())
            {
                var centre = ToLocal(new Point(column + width / 2.0, row + depth / 2.0), Scenario.WallHeight / 2);
                Cube("Wall", area, m_Wall, centre, new Vector3(width, Scenario.WallHeight, depth));
            }
        }

        public AudioSource BuildTarget(Transform area)
        {
            var cube = Cube("Target", area, m_Target, Vector3.zero, Scenario.TargetSize * Vector3.one);
            var source = cube.AddComponent<AudioSource>();
            source.clip = m_Tone;
            source.loop = true;
            source.playOnAwake = false;
            source.spatialBlend = 1;
            source.rolloffMode = AudioRolloffMode.Logarithmic;
            source.minDistance = Scenario.FullVolumeWithin;
            // Moves are jumps, which Doppler would turn into chirps.
            source.dopplerLevel = 0;
            return source;
        }

        public void Dispose()
        {
            foreach (var asset in new Object[] { m_Floor, m_Wall, m_Target, m_Tone })
                Object.Destroy(asset);
        }

        static GameObject Cube(string name, Transform area, Material material, Vector3 centre, Vector3 size)
        {
            var cube = GameObject.CreatePrimitive(PrimitiveType.Cube);
            cube.name = name;
            cube.transform.SetParent(area, false);
            cube.transform.localPosition = centre;
            cube.transform.localScale = size;
            cube.GetComponent<MeshRenderer>().sharedMaterial = material;
            return cube;
        }
    }
}
