using System.Linq;
using Avrl.Audio.Core;

static class SetupTests
{
    [Test]
    public static void AWrongListenerNamesItsCure()
    {
        Check.That(new ListenerSetup().Fault() == null);
        var faults = new (ListenerSetup setup, string cure)[]
        {
            (new() { HasNoListener = true }, "Add one to the agent"),
            (new() { AgentsShareIt = true }, "--num-areas 1"),
            (new() { HasSeveralListeners = true }, "Allow Several Listeners"),
            (new() { ListenerElsewhere = "Main Camera" }, "'Main Camera'"),
            (new() { StepsShareFrames = true }, "Call it once"),
            (new() { OutrunsRealTime = true }, "time scale 1"),
            (new() { VolumeIsZero = true }, "AudioListener.volume"),
            (new() { IsPaused = true, MixStandsStill = true }, "AudioListener.pause"),
            (new() { EditorIsMuted = true }, "Mute Audio"),
            (new() { MixStandsStill = true, AllowsSilence = true }, "sound device"),
            (new() { IsDedicatedServer = true, MixStandsStill = true }, "Build an ordinary player"),
        };
        foreach (var (setup, cure) in faults)
            Check.That(setup.Fault()?.Contains(cure) == true, cure);
    }

    [Test]
    public static void TheUserCanSayThatItIsMeant()
    {
        var meant = new ListenerSetup[]
        {
            new() { HasSeveralListeners = true, AllowsSeveralListeners = true },
            new() { ListenerElsewhere = "Main Camera", AllowsListenerElsewhere = true },
            new() { VolumeIsZero = true, EditorIsMuted = true, AllowsSilence = true },
            new() { IsPaused = true, MixStandsStill = true, AllowsSilence = true },
        };
        Check.That(meant.All(setup => setup.Fault() == null));
    }

    [Test]
    public static void OnlyAFaultThatLastsCounts()
    {
        var watch = new LastingFault();
        string After(double seconds, string fault)
        {
            for (; seconds > 0; seconds -= 0.5)
                watch.Observe(fault, 0.5);
            return watch.Fault;
        }

        Check.That(After(3, "a fade") == null && After(10, null) == null && After(3, "a fade") == null);
        Check.That(After(0.5, null) == null && After(2.5, "muted") == "muted");
        Check.That(After(1, null) == "muted" && After(4, null) == null);
    }

    [Test]
    public static void AWrongSimulationNamesItsCure()
    {
        Check.That(SetupFaults.OfSimulation(false, 511, 512) == null && SetupFaults.OfSimulation(false, 0, 0) == null);
        Check.That(SetupFaults.OfSimulation(true, 0, 512).Contains("Set Area"));
        Check.That(SetupFaults.OfSimulation(false, 512, 512).Contains("Max Virtual Voices"));
        Check.That(SetupFaults.OfClip("music", true, true, isDedicatedServer: true) == null);
        Check.That(SetupFaults.OfClip("music", false, true, false).Contains("Decompress On Load, or leave"));
        Check.That(SetupFaults.OfClip("music", true, false, false).Contains("Preload Audio Data"));
        Check.That(SetupFaults.OfClip("music", true, false, true).Contains("Dedicated Server"));
    }

    [Test]
    public static void FindingsAreListedWithTheirCures()
    {
        var (shot, play) = (new Finding("Gun.Fire", UnheardSound.OneShot), new Finding("Gun.Hum", UnheardSound.Play));
        var (error, warning) = (Finding.Error(new[] { shot, play }), Finding.Warning(new[] { shot, play }));
        Check.That(error.Contains("Gun.Fire: ") && error.Contains("SimulatedAudio.PlayOneShot"));
        Check.That(warning.Contains("Gun.Hum: ") && !error.Contains("Hum") && !warning.Contains("Fire"));
        Check.That(Finding.Error(new[] { play }) == null && Finding.Warning(new[] { shot }) == null);
    }

    [Test]
    public static void AMethodClassOrNamespaceCanBeDismissed()
    {
        var finding = new Finding("Game.Menu.Click", UnheardSound.OneShot);
        foreach (var name in new[] { "Game.Menu.Click", " Game.Menu ", "Game" })
            Check.That(finding.IsDismissedBy(new[] { "Other", name }), name);
        Check.That(!finding.IsDismissedBy(new[] { "", null, "Game.Men", "Game.Menu.Clicked", "Menu" }));
    }
}
