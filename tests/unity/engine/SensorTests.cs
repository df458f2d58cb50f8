using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Avrl.Audio;
using Avrl.Audio.Core;
using Unity.MLAgents;
using Unity.MLAgents.Areas;
using Unity.MLAgents.Sensors;
using UnityEngine;

/// <summary>The real component and ML-Agents' real classes, as far as they run without the native engine.</summary>
static class SensorTests
{
    const BindingFlags k_Hidden = BindingFlags.Instance | BindingFlags.NonPublic;

    sealed class Log : List<LogType>, ILogHandler
    {
        public void LogFormat(LogType type, UnityEngine.Object context, string format, object[] args) => Add(type);

        public void LogException(Exception exception, UnityEngine.Object context) => Add(LogType.Exception);
    }

    [Test]
    public static void TheDefaultIsAHundredFloatsOfStereoSilenceFromTheListener()
    {
        var component = new AudioSensorComponent();
        var sensor = component.CreateSensors().Single();
        Check.That(component.Source == AudioSensorSource.Listener && sensor.GetName() == "AudioSensor_2ch");
        Check.That(sensor.GetObservationSpec().Rank == 1);
        Check.That(sensor.GetCompressionSpec().SensorCompressionType == SensorCompressionType.None);
        Check.Same(Written(sensor), Marked(Enumerable.Repeat(0.5f, 100)));
    }

    [Test]
    public static void OnlyAnEpisodesFirstObservationIsMarked()
    {
        var component = With(("m_History", 2));
        // As the Inspector does, every use replaces the sensor.
        ISensor Sensor() => component.CreateSensors().Single();
        Sensor();
        for (var episode = 0; episode < 3; episode++)
        {
            for (var decision = 0; decision < 4; decision++)
            {
                // The second episode's first decision comes in the step of the ending, and so hears nothing.
                if ((episode, decision) != (1, 0))
                    Hear(component, 0.25f, 0.5f);
                if (decision == 2)
                    component.Hearing.Clear();
                Sensor().Update();
                var heard = component.Observation.ToArray();
                Check.That(heard.All(value => value * 8 % 1 == 0), "the history has no mark");
                for (var write = 0; write < 2; write++)
                    Check.Same(Written(Sensor()), decision == 0 ? Marked(heard) : heard);
            }
            Sensor().Reset();
        }
    }

    [Test]
    public static void SoundGoesThroughTheObservationWriter()
    {
        var component = new AudioSensorComponent();
        var sensor = component.CreateSensors().Single();
        Hear(component, 0.2f, -0.6f);
        sensor.Update();
        var expected = Enumerable.Repeat(0.6f, 50).Concat(Enumerable.Repeat(0.2f, 50));
        Check.Same(Written(sensor), expected, 4e-6);
        Hear(component, 1, 1);
        Check.Same(Written(sensor), expected, 4e-6);
        Check.Near(component.Level, Math.Sqrt(0.2));
        Check.Near(component.Balance, 0.5);
        sensor.Reset();
        sensor.Update();
        Check.Same(Written(sensor), Marked(Enumerable.Repeat(0.5f, 100)));
    }

    [Test]
    public static void CreateSensorsMayBeCalledAgainAndAgain()
    {
        var component = With(("m_Samples", 1), ("m_Channels", AudioSensorChannels.Mono), ("m_History", 3));
        foreach (var sample in new[] { 0.2f, 0.4f, 0.6f })
        {
            component.CreateSensors();
            Hear(component, sample, sample);
            for (var repaint = 0; repaint < 10; repaint++)
                component.CreateSensors();
            component.CreateSensors().Single().Update();
        }
        Check.Same(Written(component.CreateSensors().Single()), new[] { 0.6f, 0.7f, 0.8f }, 1e-6);
    }

    [Test]
    public static void ASpawnedAgentsSensorIsKnownBeforeItsEpisodeBegins()
    {
        // Agent.OnEnable asks for the sensors and calls OnEpisodeBegin, all before the component's OnEnable.
        var component = new AudioSensorComponent();
        AudioSensorDriver.Announced.Clear();
        component.CreateSensors();
        component.CreateSensors();
        Check.That(ReferenceEquals(AudioSensorDriver.Announced.Single(), component));
    }

    [Test]
    public static void TheSensorIsEnabledInTimeToStopAReplicator()
    {
        static int Order<T>() => typeof(T).GetCustomAttribute<DefaultExecutionOrder>().order;
        Check.That(Order<Agent>() < Order<AudioSensorComponent>());
        Check.That(Order<AudioSensorComponent>() < Order<TrainingAreaReplicator>());
    }

    [Test]
    public static void AMissingClipGivesAWarning()
    {
        var (log, unitys) = (new Log(), Debug.unityLogger.logHandler);
        Debug.unityLogger.logHandler = log;
        SimulatedAudio.PlayOneShot(null, null);
        Debug.unityLogger.logHandler = unitys;
        Check.That(log.Single() == LogType.Warning);
    }

    [Command]
    public static string HelpUrl() => typeof(AudioSensorComponent).GetCustomAttribute<HelpURLAttribute>().URL;

    [Test]
    public static void TheNameCarriesTheSettings()
    {
        var component = With(("m_Window", AudioSensorWindow.Latest), ("m_History", 4), ("m_NamePrefix", "Radio"));
        var sensor = component.CreateSensors().Single();
        Check.That(sensor.GetName() == "RadioAudioSensor_2ch_x4_16000Hz" && Written(sensor).Length == 400);
        Check.Throws<ArgumentException>(() => With(("m_Samples", 7)).CreateSensors(), "Make Samples even");
        Check.Throws<ArgumentOutOfRangeException>(() => component.AudioProbability = 50, "from 0 to 1");
    }

    [Test]
    public static void MlAgentsCanStackIt()
    {
        var component = With(("m_Samples", 2));
        var stacked = new StackingSensor(component.CreateSensors().Single(), 2);
        var first = Marked(new[] { 0.625f, 0.375f });
        for (var episode = 0; episode < 2; episode++, stacked.Reset())
        {
            Hear(component, 0.25f, -0.25f);
            stacked.Update();
            Check.Same(Written(stacked), new float[2].Concat(first));
            Hear(component, 0.5f, -0.5f);
            stacked.Update();
            Check.Same(Written(stacked), first.Concat(new[] { 0.75f, 0.25f }));
        }
    }

    static float[] Marked(IEnumerable<float> observation)
    {
        var marked = observation.ToArray();
        EpisodeMark.Put(marked, marked.Length);
        Check.That(!marked.SequenceEqual(observation));
        return marked;
    }

    static AudioSensorComponent With(params (string field, object value)[] serialized)
    {
        var component = new AudioSensorComponent();
        foreach (var (field, value) in serialized)
            typeof(AudioSensorComponent).GetField(field, k_Hidden).SetValue(component, value);
        return component;
    }

    static void Hear(AudioSensorComponent component, float left, float right) =>
        component.Hearing.Hear(Enumerable.Repeat(left, 320).ToArray(), Enumerable.Repeat(right, 320).ToArray());

    static float[] Written(ISensor sensor)
    {
        var (writer, spec) = (new ObservationWriter(), sensor.GetObservationSpec());
        var data = new float[spec.Shape[0]];
        typeof(ObservationWriter)
            .GetMethod("SetTarget", k_Hidden, new[] { typeof(IList<float>), typeof(ObservationSpec), typeof(int) })
            .Invoke(writer, new object[] { data, spec, 0 });
        Check.That(sensor.Write(writer) == data.Length);
        return data;
    }
}
