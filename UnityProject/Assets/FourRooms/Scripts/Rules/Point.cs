using System;

namespace Avrl.FourRooms.Rules
{
    /// <summary>A position in cells: X counts columns to the right and Y counts rows downward.</summary>
    public readonly struct Point
    {
        public readonly double X;
        public readonly double Y;

        public Point(double x, double y) => (X, Y) = (x, y);

        public int Column => (int)X;

        public int Row => (int)Y;

        public double DistanceTo(Point other) =>
            Math.Sqrt((other.X - X) * (other.X - X) + (other.Y - Y) * (other.Y - Y));
    }
}
