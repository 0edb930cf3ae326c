package Switches;

# Reads the switches in a mutated copy of the Perl binding.

use v5.26;
use warnings;

use POSIX ();

use overload '@{}' => sub { ${ $_[0] }->() }, bool => sub { 1 }, fallback => 1;

# A bare descriptor still works while Perl destroys its objects.
my $FILE = POSIX::open( $ENV{MXLOOM_MUTANT_SWITCHES}, POSIX::O_RDWR ) // die "no switches: $!";

sub is_on {
    my ($number) = @_;
    POSIX::lseek( $FILE, 2 * $number, POSIX::SEEK_SET );
    POSIX::read( $FILE, my $switch, 1 );
    POSIX::write( $FILE, "\1", 1 );
    return ord $switch;
}

# An entry in the table of signatures that is computed whenever it is read.
sub lazily {
    my ($entry) = @_;
    return bless \$entry;
}

INIT {
    no warnings qw(once redefine);
    my $cached = \&AI::MXLoom::Internal::Signature::of;
    *AI::MXLoom::Internal::Signature::of = sub {
        my ( $class, $key ) = @_;
        my $is_lazy = ref $AI::MXLoom::Internal::Signatures::BY_KEY{$key} eq __PACKAGE__;
        return $is_lazy ? $class->_new($key) : $cached->( $class, $key );
    };
}

1;
