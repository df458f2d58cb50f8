using System.Collections.Generic;
using Avrl.Audio.Core;
using UnityEditor;
using UnityEngine;

namespace Avrl.Audio.Editor
{
    /// <summary>The settings that apply, any fault in the set-up, and in Play mode what the agent hears.</summary>
    [CustomEditor(typeof(AudioSensorComponent)), CanEditMultipleObjects]
    sealed class AudioSensorComponentEditor : UnityEditor.Editor
    {
        const float k_WaveformHeight = 40;
        const double k_SecondsBetweenSearches = 2;
        static readonly Color k_Background = new Color(0.12f, 0.12f, 0.12f);
        static readonly Color k_Wave = new Color(0.3f, 0.8f, 0.4f);

        readonly SetupCheck m_Check = new SetupCheck();
        string m_Fault;
        List<Finding> m_Findings = new List<Finding>();
        double m_NextSearch;

        public override bool RequiresConstantRepaint() => Application.isPlaying;

        public override void OnInspectorGUI()
        {
            var sensor = (AudioSensorComponent)target;
            serializedObject.Update();
            DrawSettings(sensor);
            if (serializedObject.ApplyModifiedProperties())
                m_NextSearch = 0;
            if (serializedObject.isEditingMultipleObjects)
                return;
            // IMGUI needs the same controls in the layout pass and in the pass that follows it.
            if (Event.current.type == EventType.Layout)
                Check(sensor);
            foreach (var finding in m_Findings)
                DrawFinding(finding);
            if (m_Fault != null)
                EditorGUILayout.HelpBox(m_Fault, MessageType.Error);
            else if (sensor.FormatFault == null)
                DrawHearing(sensor);
        }

        void Check(AudioSensorComponent sensor)
        {
            m_Fault = m_Check.Of(sensor);
            if (EditorApplication.timeSinceStartup < m_NextSearch)
                return;
            m_Findings = SoundCheck.Find(new[] { sensor });
            m_NextSearch = EditorApplication.timeSinceStartup + k_SecondsBetweenSearches;
        }

        void DrawFinding(Finding finding)
        {
            using var row = new EditorGUILayout.HorizontalScope();
            var type = finding.Sound.IsAlwaysMissed ? MessageType.Error : MessageType.Warning;
            EditorGUILayout.HelpBox(finding.ToString(), type);
            if (!GUILayout.Button("Dismiss", GUILayout.ExpandWidth(false)))
                return;
            var dismissed = serializedObject.FindProperty("m_Dismissed");
            dismissed.arraySize++;
            dismissed.GetArrayElementAtIndex(dismissed.arraySize - 1).stringValue = finding.Place;
            serializedObject.ApplyModifiedProperties();
            m_NextSearch = 0;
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
            if (sensor.Source == AudioSensorSource.Listener)
            {
                Draw("m_TrainInRealTime", "m_AllowListenerElsewhere", "m_AllowSeveralListeners", "m_AllowSilence");
            }
            else
            {
                Draw("m_Area", "m_WallLayers");
                if (sensor.WallLayers.value != 0)
                    Draw("m_WallGain", "m_WallCutoff");
                Draw("m_IgnoredLayers", "m_IgnoredGroups", "m_MixerVolumes");
            }
            Draw("m_Dismissed");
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
            var text = level > 0 ? $"{ear}: {20 * Mathf.Log10(level):F1} dB" : $"{ear}: silent";
            EditorGUI.ProgressBar(EditorGUILayout.GetControlRect(), HearingGizmo.Loudness(level), text);
        }
    }
}
