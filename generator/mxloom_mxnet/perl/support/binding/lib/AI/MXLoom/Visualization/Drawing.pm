package AI::MXLoom::Visualization::Drawing;

use v5.26;
use warnings;

use File::Temp ();

use AI::MXLoom::Error;

sub new {
    my ( $class, $source, $format ) = @_;
    return bless { source => $source, format => $format }, $class;
}

sub graph   { my ($self) = @_; return $self }
sub as_text { my ($self) = @_; return $self->{source} }
sub as_png  { my ( $self, $file ) = @_; return $self->_drawn( 'png',           $file ) }
sub as_svg  { my ( $self, $file ) = @_; return $self->_drawn( 'svg',           $file ) }
sub render  { my ( $self, $file ) = @_; return $self->_drawn( $self->{format}, $file ) }

sub _drawn {
    my ( $self, $format, $file ) = @_;
    my $source = File::Temp->new;
    binmode $source, ':encoding(UTF-8)';
    print {$source} $self->{source};
    close $source or _fail("cannot write $source: $!");
    open my $dot, '-|:raw', 'dot', "-T$format", defined $file ? "-o$file" : (), "$source" or _fail("cannot run Graphviz's dot: $!");
    my $image = do { local $/ = undef; readline $dot };
    close $dot or _fail( "Graphviz's dot could not draw $format" . ( defined $file ? " into $file" : q{} ) );
    return $file // $image;
}

sub _fail { my ($cause) = @_; return AI::MXLoom::Error->throw( runtime => $cause ) }

1;

__END__

=head1 NAME

AI::MXLoom::Visualization::Drawing - a graph for Graphviz

=head1 METHODS

=head2 render, as_png, as_svg

Each runs C<dot>, and writes the file that it is given or else returns the image. C<render> uses C<save_format>.

=head2 as_text

The source, in the DOT language.

=head2 graph

The drawing itself.

=cut
