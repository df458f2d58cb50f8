using UnityEditor;
using UnityEngine;

namespace Avrl.Audio.Editor
{
    /// <summary>The settings that apply, any fault in the set-up, and in Play mode what the agent hears.</summary>
    [CustomEditor(typeof(AudioSensorComponent)), CanEditMultipleObjects]
    sealed class AudioSensorComponentEditor : UnityEditor.Editor
    {
        const float k_WaveformHeight = 40;
        const float k_QuietestDecibels = -60;
        static readonly Color k_Background = new Color(0.12f, 0.12f, 0.12f);
        static readonly Color k_Wave = new Color(0.3f, 0.8f, 0.4f);

        readonly SetupCheck m_Check = new SetupCheck();
        string m_Fault;

        public override bool RequiresConstantRepaint() => Application.isPlaying;

        public override void OnInspectorGUI()
        {
            var sensor = (AudioSensorComponent)target;
            serializedObject.Update();
            DrawSettings(sensor);
            serializedObject.ApplyModifiedProperties();
            if (serializedObject.isEditingMultipleObjects)
                return;
            // IMGUI needs the same controls in the layout pass and in the pass that follows it.
            if (Event.current.type == EventType.Layout)
                m_Fault = m_Check.Of(sensor);
            if (m_Fault != null)
                EditorGUILayout.HelpBox(m_Fault, MessageType.Error);
            else if (sensor.FormatFault == null)
                DrawHearing(sensor);
        }

        void DrawSettings(AudioSensorComponent sensor)
        {
            using (new EditorGUI.DisabledScope(Application.IsPlaying(sensor)))
            {
                Draw("m_Source", "m_Samples", "m_Channels", "m_Window");
                if (sensor.Window == AudioSensorWindow.Latest)
                    Draw("m_SampleRate");
                Draw("m_History", "m_NamePrefix");
            }
            Draw("m_AudioProbability");
            if (sensor.Source != AudioSensorSource.Simulated)
                return;
            Draw("m_Area", "m_WallLayers");
            if (sensor.WallLayers.value != 0)
                Draw("m_WallGain", "m_WallCutoff");
        }

        void Draw(params string[] fields)
        {
            foreach (var field in fields)
                EditorGUILayout.PropertyField(serializedObject.FindProperty(field));
        }

        static void DrawHearing(AudioSensorComponent sensor)
        {
            var (format, area) = (sensor.Format, sensor.EffectiveArea);
            EditorGUILayout.LabelField("Observation", $"{sensor.SensorName}, {format.Size} floats");
            if (sensor.Source == AudioSensorSource.Simulated)
                EditorGUILayout.LabelField("Area", area != null ? area.name : "None: sources outside all areas");
            else if (sensor.Owner.GetComponentInChildren<AudioListener>(true) == null)
                EditorGUILayout.HelpBox("It hears from the Audio Listener, not from here.", MessageType.Warning);
            if (!Application.IsPlaying(sensor) || sensor.Hearing == null)
                return;
            var newest = sensor.Observation.Slice(format.Size - format.Samples);
            for (var channel = 0; channel < format.Channels; channel++)
                DrawWaveform(newest.Slice(channel * format.PerEar, format.PerEar));
            DrawLevel("Left", sensor.LeftLevel);
            DrawLevel("Right", sensor.RightLevel);
        }

        static void DrawWaveform(System.ReadOnlySpan<float> samples)
        {
            var box = EditorGUILayout.GetControlRect(false, k_WaveformHeight);
            EditorGUI.DrawRect(box, k_Background);
            var bars = Mathf.Min(samples.Length, (int)box.width);
            for (var bar = 0; bar < bars; bar++)
            {
                var y = box.yMax - samples[bar * samples.Length / bars] * box.height;
                var (top, height) = (Mathf.Min(y, box.center.y), Mathf.Max(Mathf.Abs(y - box.center.y), 1));
                EditorGUI.DrawRect(new Rect(box.x + bar * box.width / bars, top, box.width / bars, height), k_Wave);
            }
        }

        static void DrawLevel(string ear, float level)
        {
            var decibels = 20 * Mathf.Log10(level);
            var text = level > 0 ? $"{ear}: {decibels:F1} dB" : $"{ear}: silent";
            var fill = Mathf.InverseLerp(k_QuietestDecibels, 0, decibels);
            EditorGUI.ProgressBar(EditorGUILayout.GetControlRect(), fill, text);
        }
    }
}
