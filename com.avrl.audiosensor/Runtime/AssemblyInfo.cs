using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Avrl.Audio.Editor")]
[assembly: InternalsVisibleTo("Avrl.Audio.Tests")]
