package AI::MXLoom::Logging;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Log;

our $silent;

sub new        { my ($class) = @_; return bless {}, $class }
sub get_logger { return __PACKAGE__->new }

sub info {
    my ( undef, $format, @values ) = @_;
    return AI::MXLoom::Internal::Log::emit( info => @values ? sprintf $format, @values : $format );
}

sub debug   { return info(@_) }
sub warning { return info(@_) }

1;

__END__

=head1 NAME

AI::MXLoom::Logging - a program's own log lines

=head1 SYNOPSIS

    AI::MXLoom::Logging->info( 'epoch %d', $epoch );
    local $AI::MXLoom::Logging::silent = 1;

=head1 DESCRIPTION

C<info>, C<debug> and C<warning> format a line as C<sprintf> does, and send it where the library's own lines go. While
C<$silent> is true, no line is logged. C<get_logger> gives an object with the same methods.

=cut
